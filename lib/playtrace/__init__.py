"""Tell game players apart by how they move and what they do.

The names in ``__all__`` are the public interface. Each loads its module on first use, so that
reading a file does not wait for numba or matplotlib.

With one of the papers open, this is where to find each of its steps.

==========================================  =====================================================
van Kesteren et al.                         Here
==========================================  =====================================================
Table 1, decoding MoveToXY                  `read_moves`
The angle at each target, rounded up        `movement.angles.whole_degrees`
The frequency of each angle, raw_freq       `angle_counts`
Equation 1, the prototypes h and b          `PrototypeClassifier.fit`
The unknown player's values x               `PrototypeClassifier.histograms`
Equations 2 and 3, the distances            `PrototypeClassifier.distances`
The rule, human if Δ(x, h) ≤ Δ(x, b)        `PrototypeClassifier.predict`
The t-test of each angle                    `movement.selection.p_values`
Leave-one-out                               `leave_one_out`
==========================================  =====================================================

==========================================  =====================================================
Matsumoto and Thawonmas                     Here
==========================================  =====================================================
Section 2, the game and its agents          `simulate_game`
Logs to sequences of actions                `action_sequences`
Section 3, a model λ = (A, B, Π)            `actions.parameters.Parameters`
Table 1, the first B                        `ZEREAL_EMISSIONS`
The first A and Π, all 1/N                  `actions.parameters.Parameters.untrained`
Baum-Welch, for one HMM per type            `HMMClassifier.fit`, `actions.parameters.baum_welch`
Viterbi's log-probabilities                 `HMMClassifier.log_scores`
The type with the highest                   `HMMClassifier.predict`
Table 2, the frequencies of actions         `simulate.game_calibration.simulated_table`
Section 4, the baseline AMBR                `actions.baselines.AMBR`
Two levels, by leave-one-out                `actions.hierarchy.cross_validate_hierarchy`
Figures 4 to 7, recognition rates           `actions.hierarchy.recognition_rates`
==========================================  =====================================================
"""

import lazy_loader

from playtrace.support import source as _source  # hashed now, before more of it is loaded

# __init__.pyi lists the names, and tells editors and mypy what they are.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
