"""Tune the game world to the paper's Table 2, and to nothing else. No classifier is involved.

``python -m playtrace.simulate.game_calibration`` prints the defaults of `Rules` and the table
`PREFERENCES`, from rough first guesses. Each setting is paired with the one figure of Table 2 that
it governs most, and after each game it is nudged in proportion to that figure's miss.
"""

from functools import partial

import numpy as np
import pandas as pd

from playtrace.parallel import parallel_map
from playtrace.simulate import game
from playtrace.simulate.game import Rules
from playtrace.simulate.game_calibration import TABLE_2, mean_counts

#: Tuning uses the seeds from here up, and nothing else does.
FIRST_SEED = 1_000_000

_POWERUPS = ["pickuppotion", "pickupfood"]
#: For each setting: its first guess; the kind of player and the figures of Table 2 that it governs;
#: and the power of the miss by which it is multiplied.
_DIALS: dict[str, tuple[float, str, list[str], float]] = {
    "size": (200, "IMK", ["attack"], -0.2),
    "doors": (40, "IMK", ["leaveworld"], 0.3),
    "sight": (8, "IMK", _POWERUPS, 0.3),
    "key_sight": (3, "IMK", ["pickupkey"], 0.2),
    "earshot": (4, "IMK", ["chat"], 0.25),
    "lag": (0.15, "IMK", ["length"], -2.5),
    "hit_points": (50, "K", ["removed"], -0.05),
    "recovery": (2, "K", ["length"], -1.5),
    "knockback": (4, "K", ["attack"], -0.6),
    "killer_potion": (3, "K", ["pickuppotion"], 0.3),
    "killer_food": (3, "K", ["pickupfood"], 0.3),
    "killer_key": (3, "K", ["pickupkey"], 0.3),
    "killer_door": (3, "K", ["leaveworld"], 0.3),
    "fight": (1, "EMK", ["attack"], 0.6),
    "talk": (1, "EMK", ["chat"], 0.6),
    "hunt": (1, "EMK", _POWERUPS, 0.6),
    "transit": (1, "EMK", ["pickupkey"], 0.6),
    "transported": (1, "EMK", ["leaveworld"], 0.5),
}


def calibrate(
    habit: str, rules: Rules | None = None, games: int = 60
) -> tuple[Rules, tuple[float, ...]]:
    """The rules and the experienced player's preferences that fit Table 2, given its `habit`.

    Given `rules`, only the preferences are tuned. The result is the geometric mean of the settings
    over the later half of the `games`, which averages out the luck of single games.
    """
    dials = {name: dial for name, dial in _DIALS.items() if rules is None or name in game.STATES}

    def unpack(setting: pd.Series) -> tuple[Rules, tuple[float, ...]]:
        tuned = setting.drop(game.STATES, errors="ignore").to_dict()
        preferences = tuple(setting.reindex(game.STATES, fill_value=1.0))
        return (rules or Rules())._replace(**tuned), preferences

    history = [pd.Series({name: float(dial[0]) for name, dial in dials.items()})]
    for seed in range(FIRST_SEED, FIRST_SEED + games):
        setting = history[-1].copy()
        world, preferences = unpack(setting)
        matrix = game.experienced_matrix(habit, preferences)
        table = mean_counts(game.simulate_game(seed, experienced=matrix, rules=world))
        for name, (_, kind, figures, power) in dials.items():
            wanted = TABLE_2.loc[kind, figures].sum()
            got = table.loc[kind, figures].sum()
            setting[name] *= (wanted / np.clip(got, wanted / 2, wanted * 2)) ** power
        history.append(setting)
    settled = np.exp(np.log(pd.DataFrame(history[games // 2 :])).mean())
    return unpack(settled.map(lambda value: float(f"{value:.3g}")))


if __name__ == "__main__":
    first, *others = game.HABITS
    fitted, liking = calibrate(first)
    print(fitted, f"{first!r}: {liking},", sep="\n")
    results = parallel_map(partial(calibrate, rules=fitted, games=30), others)
    for other, (_, liking) in zip(others, results, strict=True):
        print(f"{other!r}: {liking},")
