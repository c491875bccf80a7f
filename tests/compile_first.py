"""Have numba compile the library before the tests' workers start, or each of them would."""

from joblib import Parallel, delayed

import playtrace as pt


def hmms():
    sequences = [["walk", "attack", "walk"], ["chat", "walk"]] * 4
    for scoring in ("forward", "viterbi"):
        model = pt.HMMClassifier(pt.ZEREAL_EMISSIONS, scoring=scoring)
        model.fit(sequences, ["a", "b"] * 4).predict(sequences)
        pt.leave_one_out_scores(model, sequences, ["a", "b"] * 4)


def simulators_and_screening():
    pt.simulate_game(worlds=1)
    pt.screen(pt.simulate_humans(2))


if __name__ == "__main__":
    Parallel(2)(delayed(job)() for job in (hmms, simulators_and_screening))
