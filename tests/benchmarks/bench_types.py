"""The automatic classifier and the mixture: accuracy over seeds, time beside hmmlearn, growth.

Name some keys of `TABLES`, such as ``accuracy`` and ``grid``, to run only those.
"""

import resource
import sys
import warnings
from itertools import product
from pathlib import Path

import joblib
import numpy as np
from hmmlearn.hmm import CategoricalHMM
from joblib.externals.loky import ProcessPoolExecutor
from sklearn.base import BaseEstimator
from sklearn.metrics import adjusted_rand_score, balanced_accuracy_score
from sklearn.model_selection import train_test_split

import playtrace as pt
from playtrace.actions.baselines import MarkovChain, baselines
from playtrace.actions.hierarchy import cross_validate_hierarchy
from playtrace.actions.sequences import UnseenActionWarning, encode
from playtrace.datasets import DataUnavailable, hanabi
from playtrace.discovery.ngrams import NGramRegression
from playtrace.simulate.game import player_types

sys.path[:0] = [str(Path(__file__).parent), str(Path(__file__).parents[1])]
import action_worlds as worlds  # noqa: E402
from bench_actions import table, timed  # noqa: E402

SEEDS = range(5)
GRID = [(100, 50), (500, 50), (5000, 50), (2000, 100), (100, 2500), (1000, 500)]


def game(seed=0, worlds=16, kinds=("IMK", "EMK")):
    actions = pt.simulate_game(seed, worlds=worlds)
    labels = player_types(actions).lower
    return pt.action_sequences(actions)[labels.isin(kinds)], labels[labels.isin(kinds)]


def hanabi_levels():
    """As in notebook 12: at most ten games a person, and no first actions."""
    actions, players = hanabi()
    games = players[(players.kind == "human") & (players.human_moves >= 10)]
    players = players[players.game.isin(games.groupby("person").head(10).game)]
    sequences = pt.action_sequences(actions)[players.index].map(lambda own: own[1:])
    ai = players.kind == "AI"
    return (sequences, players.kind, players.person), (sequences[ai], players.ai, players.person)


def accuracies(sequences, labels, groups=None, seed=0):
    """Those of `compare_classifiers`, without the time that its intervals take."""
    methods = pt.AutoHMMClassifier(random_state=seed), NGramRegression(), MarkovChain()
    labels = labels[sequences.index]
    held = cross_validate_hierarchy(
        dict(enumerate(methods)), sequences, labels, groups=groups, seed=seed
    )
    return held.groupby(["method", "type"]).correct.mean().groupby("method").mean().tolist()


def accuracy_rows():
    """A seed sets the starts and the folds, and also the data where that is simulated."""
    tasks = {
        "IMK or EMK": lambda seed: (*game(seed), None),
        "Lasting activities": lambda seed: (*worlds.lasting_activities(seed), None),
        "Long memory": lambda seed: (*worlds.long_memory(seed), None),
    }
    try:
        upper, lower = hanabi_levels()
        tasks |= {"Hanabi: human or AI": lambda _: upper, "Hanabi: which AI": lambda _: lower}
    except DataUnavailable:
        print("Hanabi is not available, and is left out.", file=sys.stderr)
    for name, make in tasks.items():
        runs = [accuracies(*make(seed), seed) for seed in SEEDS]
        ends = zip(np.min(runs, axis=0), np.max(runs, axis=0), strict=True)
        yield name, *(f"{low:.3f} to {high:.3f}" for low, high in ends)


def ceiling_rows():
    for seed in SEEDS:
        automatic, _, chain = accuracies(*worlds.lasting_activities(seed), seed=seed)
        found = worlds.lasting_ceiling(seed), automatic, chain
        yield seed, *(f"{each:.3f}" for each in found)


class NearestMean(BaseEstimator):
    """A quick classifier that sees `every` so many actions, from number `first` on."""

    def __init__(self, first=0, every=2):
        self.first = first
        self.every = every

    def counts(self, sequences):
        return np.array(
            [np.bincount(own[self.first :: self.every], minlength=8) for own in sequences]
        )

    def fit(self, sequences, labels):
        counts = self.counts(sequences)
        self.means_ = np.array([counts[labels == kind].mean(axis=0) for kind in (0, 1)])
        return self

    def predict(self, sequences):
        gaps = self.counts(sequences)[:, None] - self.means_
        return np.linalg.norm(gaps, axis=2).argmin(axis=1)


def alarm_rows(studies=100):
    """Actions are drawn independently, so the even ones are exactly as telling as the odd.

    A classifier that sees only a few of them is worse, and should be found so.
    """
    models = {"even": NearestMean(0), "odd": NearestMean(1), "few": NearestMean(1, 20)}
    models |= dict.fromkeys([*baselines(), "n-gram regression"])
    for players, liking in [(20, 1.0), (40, 1.0), (40, 1.5), (40, 2.5)]:
        labels = np.arange(players) % 2
        weights = np.where(np.arange(8) // 2 == labels[:, None], liking, 1)
        found = []
        for seed in range(studies):
            rng = np.random.default_rng(seed)
            sequences = [rng.choice(8, 60, p=own / own.sum()) for own in weights]
            table = pt.compare_classifiers(sequences, labels, models, seed=seed)
            _, odd, few = table.itertuples()
            found.append((odd.accuracy, odd.p < 0.05, few.accuracy, few.lead_high < 0))
        accuracy, alarms, worse, power = np.mean(found, axis=0)
        yield players, f"{accuracy:.2f}", f"{alarms:.0%}", f"{worse:.2f}", f"{power:.0%}"


def mixture_rows():
    for seed in SEEDS:
        sequences, labels = game(seed, kinds=("K", "IMK", "EMK"))
        seconds, mixture = timed(pt.HMMMixture(random_state=seed).fit, sequences)
        agreement = adjusted_rand_score(labels, mixture.labels_)
        yield seed, mixture.n_types_, f"{agreement:.3f}", mixture.choice_, f"{seconds:.0f}"


def grid_rows():
    for world, types in product([worlds.frequencies, worlds.orders], [1, 2, 4]):
        fits = [pt.HMMMixture().fit(world(0, n, types, length)[0]) for n, length in GRID]
        yield world.__name__, types, *(f"{fit.n_types_}{'*' * bool(fit.note_)}" for fit in fits)


def fit_hmmlearn(sequences, labels, states, iterations):
    coded, models = encode(sequences), {}
    for name in np.unique(labels):
        own = coded.select((labels == name).to_numpy())
        models[name] = CategoricalHMM(
            states,
            n_features=len(coded.alphabet),
            n_iter=iterations,
            random_state=0,
            implementation="scaling",
            **dict.fromkeys(["startprob_prior", "transmat_prior", "emissionprob_prior"], 1.01),
        ).fit(own.codes[:, None], own.lengths)
    return coded.alphabet, models


def peer_rows():
    for name, data in {"IMK or EMK": game(), "Lasting": worlds.lasting_activities()}.items():
        train, test, known, truth = train_test_split(*data, stratify=data[1], random_state=0)
        seconds, model = timed(pt.AutoHMMClassifier().fit, train, known)
        states, right = len(model.states_), balanced_accuracy_score(truth, model.predict(test))
        yield name, "playtrace, choice included", states, f"{right:.3f}", f"{seconds:.1f}"
        for iterations in (10, 50):
            seconds, (alphabet, models) = timed(fit_hmmlearn, train, known, states, iterations)
            columns = [alphabet.get_indexer(list(own)) for own in test]
            best = [max(models, key=lambda k: models[k].score(c[c >= 0, None])) for c in columns]
            right = balanced_accuracy_score(truth, best)
            yield (
                name,
                f"hmmlearn, {iterations} iterations",
                states,
                f"{right:.3f}",
                f"{seconds:.1f}",
            )


def growth(make, settings):
    """Run in a fresh process, so that the peak memory is this size's own."""
    with joblib.parallel_config(n_jobs=1):
        pt.AutoHMMClassifier().fit(*worlds.long_memory(players=6))
        sequences, labels = make(**settings)
        seconds, model = timed(pt.AutoHMMClassifier().fit, sequences, labels)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    sizes = len(sequences), sequences.map(len).sum(), len(model.alphabet_)
    megabytes = peak / (1e6 if sys.platform == "darwin" else 1e3)
    return *(f"{size:,}" for size in sizes), f"{seconds:.1f}", f"{megabytes:,.0f}"


def growth_rows():
    jobs = [(game, {"worlds": n}) for n in (16, 160)]
    jobs += [(worlds.markov_chains, {"players": 1600, "actions": n}) for n in (200, 5000)]
    for job in jobs:
        with ProcessPoolExecutor(1) as pool:
            yield pool.submit(growth, *job).result()


TABLES = {
    "accuracy": (
        "Balanced accuracy under five folds, worst to best of five seeds",
        "Data | Automatic HMM | n-gram regression | Markov chain",
        accuracy_rows,
    ),
    "ceiling": (
        "Lasting activities, world by world",
        "Seed | The true models | Automatic HMM | Markov chain",
        ceiling_rows,
    ),
    "alarms": (
        "Two equally good classifiers and a worse one in compare_classifiers, over 100 studies",
        "Players | Mean accuracy | Studies with p < 0.05 | A worse one's accuracy | Found worse",
        alarm_rows,
    ),
    "mixture": (
        "Types without labels among 2,400 players",
        "Game and seed | Types | Adjusted Rand index | Model | CPU (s)",
        mixture_rows,
    ),
    "grid": (
        "Types found, by players and actions each; * says that the data is too small to decide",
        "Types differ in | True types | " + " | ".join(f"{n} x {each}" for n, each in GRID),
        grid_rows,
    ),
    "peer": (
        "Beside hmmlearn from a random start, with as many states; a quarter held out",
        "Data | Method | States | Balanced accuracy | Fit, CPU (s)",
        peer_rows,
    ),
    "growth": (
        "Fitting the automatic HMM",
        "Players | Actions | Kinds | CPU (s) | Peak memory (MB)",
        growth_rows,
    ),
}


def main():
    warnings.simplefilter("ignore", UnseenActionWarning)
    with joblib.parallel_config(n_jobs=1):
        pt.AutoHMMClassifier().fit(*worlds.long_memory(players=6))  # compile
        for name in sys.argv[1:] or TABLES:
            title, header, rows = TABLES[name]
            table(title, header, rows())


if __name__ == "__main__":
    main()
