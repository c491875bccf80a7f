import shutil

import numpy as np
import pytest
from joblib import parallel_config

import playtrace as pt
from playtrace import datasets
from playtrace.datasets import _blizzard
from playtrace.datasets import _download as download


def event(user, loop, kind, **fields):
    return {
        "_event": f"NNet.Game.{kind}",
        "_userid": {"m_userId": user},
        "_gameloop": loop,
    } | fields


def test_an_update_is_a_walk_only_after_that_users_click_on_the_ground():
    point = {"x": 1, "y": 2}
    click = {"m_abil": None, "m_data": {"TargetPoint": point}}
    spell, attack = click | {"m_abil": {}}, click | {"m_data": {"TargetUnit": {}}}
    update = {"kind": "SCmdUpdateTargetPointEvent", "m_target": {"x": 3, "y": 4}}
    events = [
        event(0, 0, **update),
        event(0, 1, "SCmdEvent", **click),
        event(1, 2, "SCmdEvent", **spell),
        event(0, 3, "SCameraUpdateEvent"),
        event(0, 4, **update),
        event(1, 5, **update),
        event(0, 6, "SCmdEvent", **attack),
        event(0, 7, **update),
    ]
    assert list(map(tuple, _blizzard._orders(events))) == [
        (0, 0, 3, 4, False, False),
        (0, 1, 1, 2, True, True),
        (1, 2, 1, 2, True, False),
        (0, 4, 3, 4, False, True),
        (1, 5, 3, 4, False, False),
        (0, 7, 3, 4, False, False),
    ]


def test_old_builds_write_a_repeated_click_as_an_update_and_a_state():
    update = {"kind": "SCmdUpdateTargetPointEvent", "m_target": {"x": 3, "y": 4}}
    state = "SCommandManagerStateEvent"
    events = [
        event(0, 0, state, m_state=2),
        event(0, 1, "SCmdEvent", m_abil=None, m_data={"TargetPoint": {"x": 1, "y": 2}}),
        event(0, 2, **update),
        event(0, 2, state, m_state=0),  # the button goes up
        event(0, 5, **update),
        event(1, 5, **update),
        event(0, 5, state, m_state=2),  # and down again
        event(0, 6, **update),
        event(0, 9, state, m_state=2),  # on a unit
    ]
    clicks = [(user, loop) for user, loop, _, _, click, _ in _blizzard._orders(events) if click]
    assert clicks == [(0, 1), (0, 5)]


def test_without_the_decoder_the_error_has_the_remedy(tmp_path, monkeypatch):
    monkeypatch.setenv("PLAYTRACE_DATA", str(tmp_path))
    monkeypatch.setattr(_blizzard, "find_spec", lambda name: None)
    monkeypatch.setattr(_blizzard, "fetch", lambda name: pytest.fail("nothing should be fetched"))
    with pytest.raises(datasets.DataUnavailable, match="pip install heroprotocol mpyq"):
        datasets.heroes()


@pytest.mark.slow
@pytest.mark.skipif(not datasets.public_data_cached(), reason="the public data is not cached")
class TestWithTheReplays:
    @pytest.fixture(autouse=True)
    def decoder(self):
        pytest.importorskip("heroprotocol")

    @pytest.mark.parametrize(
        ("clicks_only", "logs", "peak"), [(False, 139, 0.148), (True, 137, 0.065)]
    )
    def test_the_people(self, clicks_only, logs, peak):
        moves = datasets.heroes(clicks_only)
        names, counts = moves.player.drop_duplicates(), pt.angle_counts(moves)
        assert (
            names.str.fullmatch(r"person \d{3} game \d\d").all() and names.is_monotonic_increasing
        )
        assert (len(names), names.str[:10].nunique(), names.str[-2:].nunique()) == (141, 132, 17)
        assert (counts.sum(axis=1) >= 100).sum() == logs
        assert counts[180].sum() / counts.sum().sum() == pytest.approx(peak, abs=0.0005)
        assert clicks_only or len(moves) == 625_803

    def test_every_whole_game_has_its_clicks(self):
        clicks, moves = (datasets.heroes(only).player.str[-2:].value_counts() for only in (1, 0))
        assert (clicks / moves)[moves > 1000].min() > 0.2  # the two oldest have 0.30 and 0.51

    def test_they_are_decoded_once_and_again_after_damage(self, tmp_path, monkeypatch):
        name, decoded = "AIDragonShire1_75589.StormR", []
        replay = shutil.copy(download.cache_folder() / "heroes" / name, tmp_path / name)
        decode = _blizzard._decode
        monkeypatch.setenv("PLAYTRACE_DATA", str(tmp_path))
        monkeypatch.setattr(_blizzard, "fetch", lambda _: {name: replay})
        monkeypatch.setattr(_blizzard, "_decode", lambda *job: decoded.append(job) or decode(*job))
        with parallel_config(n_jobs=1):
            first = datasets.heroes()
            assert datasets.heroes().equals(first) and len(decoded) == 1
            (kept,) = (tmp_path / "heroes").iterdir()
            content = np.fromfile(kept, np.uint8)
            content[300:400] = 0
            content.tofile(kept)
            assert datasets.heroes().equals(first) and len(decoded) == 2
