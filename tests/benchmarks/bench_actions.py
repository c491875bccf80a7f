"""The HMM's leave-one-out and scoring beside hmmlearn, the game world, AMBR, and their growth."""

import resource
import sys
import time
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
from joblib.externals.loky import ProcessPoolExecutor

import playtrace as pt
from playtrace.actions.baselines import AMBR
from playtrace.simulate.game import player_types
from playtrace.simulate.game_trials import recognition_by_game

sys.path.insert(0, str(Path(__file__).parents[1]))
import hmm_reference as reference  # noqa: E402

TABLE_1 = pt.ZEREAL_EMISSIONS
HMM = pt.HMMClassifier(TABLE_1, scoring="viterbi", max_iter=10, tol=0)
SAMPLED_FOLDS = 2


def timed(job, *args, clock=time.process_time, repeat=1):
    """The least time that ``job(*args)`` took, and its result."""
    times = []
    for _ in range(repeat):
        start = clock()
        result = job(*args)
        times.append(clock() - start)
    return min(times), result


def table(title, header, rows):
    print(f"\n### {title}\n\n| {header} |\n|" + "---|" * (header.count("|") + 1))
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)


def players(seed=0, worlds=16):
    game = pt.simulate_game(seed, worlds=worlds)
    return pt.action_sequences(game), player_types(game)


def our_folds(own):
    """From action names to held-out scores, for every fold of one model."""
    return HMM._held_out_scores(own, np.zeros(len(own), int), ["viterbi"], [10]).ravel()


def their_folds(columns):
    rests = (columns[:i] + columns[i + 1 :] for i in range(SAMPLED_FOLDS))
    return [reference.fit(rest, TABLE_1).decode(columns[i])[0] for i, rest in enumerate(rests)]


def fold_rows(sequences, types):
    for name in ("K", "MK", "IMK", "EMK"):
        own = sequences[(types == name).any(axis=1)]
        ours, scores = timed(our_folds, own, repeat=3)
        theirs, expected = timed(their_folds, [reference.column(s, TABLE_1) for s in own])
        ours, theirs = 1000 * ours / len(own), 1000 * theirs / SAMPLED_FOLDS
        error = np.abs(scores[:SAMPLED_FOLDS] - expected).max()
        yield (
            name,
            len(own),
            f"{ours:.2f}",
            f"{theirs:,.0f}",
            f"{theirs / ours:,.0f}",
            f"{error:.0e}",
        )


def scoring_rows(sequences, types):
    columns = [reference.column(s, TABLE_1) for s in sequences]
    model = pt.HMMClassifier(TABLE_1).fit(sequences, types.upper)
    plain = [each.set_params(implementation="scaling") for each in model.models_.values()]

    def loop(scoring):
        return [[reference.score(each, codes, scoring) for each in plain] for codes in columns]

    for scoring in ("viterbi", "forward"):
        ours, scores = timed(model.set_params(scoring=scoring).log_scores, sequences, repeat=3)
        theirs, expected = timed(loop, scoring)
        error = np.abs(scores.to_numpy() - expected).max()
        yield scoring, f"{ours:.3f}", f"{theirs:.2f}", f"{theirs / ours:.0f}", f"{error:.0e}"


def protocol(games):
    """Games to recognition rates, as for figs 4-7."""
    return recognition_by_game({"HMM": HMM, "AMBR": AMBR()}, range(1, games + 1))


def growth(worlds):
    """Run in a fresh process, so that the peak memory is this size's own."""
    with joblib.parallel_config(n_jobs=1):
        small, labels = players(worlds=1)
        pt.leave_one_out_scores(HMM, small, labels.upper)
        playing, (sequences, types) = timed(players, 0, worlds)
        hmm = timed(pt.leave_one_out_scores, HMM, sequences, types.upper)[0]
        ambr = timed(pt.leave_one_out, AMBR(), sequences, types.upper)[0]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / (1e6 if sys.platform == "darwin" else 1e3)
    return f"{len(sequences):,}", f"{playing:.1f}", f"{hmm:.2f}", f"{ambr:.2f}", f"{megabytes:,.0f}"


def growth_rows():
    for worlds in (16, 160):
        with ProcessPoolExecutor(1) as pool:
            yield pool.submit(growth, worlds).result()


def main():
    sequences, types = players()
    pt.leave_one_out_scores(HMM, sequences, types.upper)  # compile
    with joblib.parallel_config(n_jobs=1):
        table(
            f"Leave-one-out, CPU time per fold of 10 iterations (hmmlearn: {SAMPLED_FOLDS} folds)",
            "Model | Folds | playtrace (ms) | hmmlearn, scaling (ms) | Times faster "
            " | Largest difference",
            fold_rows(sequences, types),
        )
        table(
            "Scoring 2,400 sequences in two models, CPU time",
            "Score | playtrace (s) | hmmlearn loop (s) | Times faster | Difference",
            scoring_rows(sequences, types),
        )
        one_core = timed(protocol, 10, clock=time.perf_counter)[0]
    long = pt.HMMClassifier(TABLE_1, scoring="viterbi", max_iter=100), sequences, types.upper
    rows = pd.DataFrame(index=["Whole protocol: 10 games, both levels, HMM and AMBR"])
    rows["one"], rows["all"] = one_core, timed(protocol, 10, clock=time.perf_counter)[0]
    for column, n_jobs in (("one", 1), ("all", -1)):
        with joblib.parallel_config(n_jobs=n_jobs):
            seconds = timed(pt.leave_one_out_scores, *long, clock=time.perf_counter)[0]
        rows.loc["One game's upper level at 100 iterations", column] = seconds
    header = f"Job | One core (s) | {joblib.cpu_count()} cores (s)"
    table("Elapsed time", header, rows.round(1).itertuples())
    table(
        "Ten times the players, CPU time",
        "Players | Game (s) | HMM leave-one-out, upper level (s) | "
        "AMBR leave-one-out (s) | Peak memory of the process (MB)",
        growth_rows(),
    )


if __name__ == "__main__":
    main()
