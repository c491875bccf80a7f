"""Downloads, from a server of our own on loopback."""

import hashlib
import io
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

from playtrace.datasets import _download as download
from playtrace.datasets import _hanabi
from playtrace.datasets._download import DataUnavailable, fetch, public_data_cached


def archive(files):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as tar:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        fault = self.server.faults.pop() if self.server.faults else None
        if fault == "hangs up":
            return
        body = self.server.files[self.path]
        self.send_response(fault if isinstance(fault, int) else 200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write({"dropped": body[:1], "altered": body[::-1]}.get(fault, body))

    def log_message(self, *args):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        games = {"top/log/game2.log": b"b", "top/README": b"any", "top/log/game1.log": b"a"}
        server.files = {"/logs/a.csv": b"ab", "/games.tar.gz": archive(games)}
        server.requests, server.faults = [], []
        url, digest = f"http://127.0.0.1:{server.server_port}/", hashlib.sha256(b"ab").hexdigest()
        sources = {
            "set": {"url": url, "files": {"logs/a.csv": digest}},
            "hanabi": {"url": url, "files": {"games.tar.gz": ""}, "contents": digest},
        }
        for module in download, _hanabi:
            monkeypatch.setattr(module, "SOURCES", sources)
        monkeypatch.setattr("pooch.core.time", SimpleNamespace(sleep=lambda seconds: None))
        monkeypatch.setenv("PLAYTRACE_DATA", str(tmp_path))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_data_is_downloaded_once(server, tmp_path):
    assert not public_data_cached() and server.requests == []
    assert fetch("set")["logs/a.csv"] == tmp_path / "set/logs/a.csv"
    assert fetch("set")["logs/a.csv"].read_bytes() == b"ab"
    assert _hanabi._game_logs() == {"1": "a", "2": "b"}
    assert public_data_cached() and server.requests == ["/logs/a.csv", "/games.tar.gz"]


def test_a_damaged_copy_is_replaced(server):
    fetch("hanabi")
    fetch("set")["logs/a.csv"].write_bytes(b"damaged")
    assert not public_data_cached()
    assert fetch("set")["logs/a.csv"].read_bytes() == b"ab"


@pytest.mark.parametrize("fault", ["dropped", "hangs up", "altered", 429, 503])
def test_a_download_that_fails_at_first_is_tried_again(server, fault):
    server.faults = [fault] * 2
    assert fetch("set")["logs/a.csv"].read_bytes() == b"ab" and len(server.requests) == 3


@pytest.mark.parametrize(
    ("fault", "cause"), [(404, "404"), ("altered", "hash"), ("dropped", "Connection broken")]
)
def test_a_failed_download_is_one_line_and_leaves_nothing(server, tmp_path, fault, cause):
    server.faults = [fault] * 3
    with pytest.raises(DataUnavailable, match=rf"\A.*data set set.*{cause}.*PLAYTRACE_DATA.*\Z"):
        fetch("set")
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


@pytest.mark.parametrize(
    "content", [b"damaged", archive({"top/log/game1.log": b"a"})], ids=["cut", "other"]
)
def test_an_archive_without_the_right_games_is_refused_until_deleted(server, content):
    (path,) = fetch("hanabi").values()
    path.write_bytes(content)
    with pytest.raises(DataUnavailable, match="games.tar.gz is damaged. Delete it"):
        _hanabi._game_logs()
    path.unlink()
    assert len(_hanabi._game_logs()) == 2


def test_the_addresses_of_awkward_files():
    address = download._registry("heroes").get_url
    replay = address("EscapeFromBraxis(Heroic)1_70200.StormR")
    assert replay.endswith("Tests/Replays/EscapeFromBraxis%28Heroic%291_70200.StormR")
    assert address("LICENSE").endswith("6216e/LICENSE")
