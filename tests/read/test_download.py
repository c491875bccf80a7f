"""Downloads, from a server of our own on loopback."""

import hashlib
import io
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from playtrace.datasets import _download as download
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
        body = self.server.files.get(self.path)
        refusals = self.server.refusals
        self.send_response(refusals.pop() if refusals else 404 if body is None else 200)
        self.send_header("Content-Length", str(len(body or b"") + self.server.withheld))
        self.end_headers()
        self.wfile.write(body or b"")

    def log_message(self, *args):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        games = {"top/log/game2.log": b"b", "top/README": b"any", "top/log/game1.log": b"a"}
        server.files = {"/logs/a.csv": b"ab", "/games.tar.gz": archive(games)}
        server.requests, server.refusals, server.withheld = [], [], 0
        hashes = dict.fromkeys(["logs/a.csv", "games.tar.gz"], hashlib.sha256(b"ab").hexdigest())
        url = f"http://127.0.0.1:{server.server_port}/"
        monkeypatch.setattr(download, "SOURCES", {"set": {"url": url, "files": hashes}})
        monkeypatch.setattr(download, "_WAITS_S", (0, 0, 0))
        monkeypatch.setenv("PLAYTRACE_DATA", str(tmp_path))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_data_is_downloaded_once(server, tmp_path):
    assert not public_data_cached() and server.requests == []
    assert fetch("set")["logs/a.csv"] == tmp_path / "set/logs/a.csv"
    assert fetch("set")["logs/a.csv"].read_bytes() == b"ab"
    assert public_data_cached() and server.requests == ["/logs/a.csv", "/games.tar.gz"]


@pytest.mark.parametrize("name", ["logs/a.csv", "games.tar.gz"])
def test_a_damaged_copy_is_replaced(server, name):
    fetch("set")[name].write_bytes(b"damaged")
    assert not public_data_cached()
    assert fetch("set")[name].read_bytes() == server.files[f"/{name}"]


@pytest.mark.parametrize("fault", ["missing", "altered", "interrupted"])
def test_a_failed_download_is_one_line_and_leaves_nothing(server, tmp_path, fault):
    server.files["/logs/a.csv"] = {"missing": None, "altered": b"xy", "interrupted": b"a"}[fault]
    server.withheld = fault == "interrupted"
    with pytest.raises(DataUnavailable, match=r"\A.*(logs/a.csv|data set set).*\Z"):
        fetch("set")
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_an_archive_with_other_games_is_refused(server, tmp_path):
    server.files["/games.tar.gz"] = archive({"top/log/game1.log": b"a"})
    with pytest.raises(DataUnavailable, match="wrong hash"):
        fetch("set")
    assert not (tmp_path / "set/games.tar.gz").exists()


@pytest.mark.parametrize(("status", "tries"), [(404, 1), (429, 4), (503, 4)])
def test_a_refusal_names_its_status_and_only_a_busy_server_is_asked_again(server, status, tries):
    server.refusals = [status] * 10
    with pytest.raises(DataUnavailable, match=f"answered with {status}") as refusal:
        fetch("set")
    assert len(server.requests) == tries and "online" not in str(refusal.value)


def test_a_server_that_is_busy_at_first_delivers(server):
    server.refusals = [503, 429]
    assert fetch("set")["logs/a.csv"].read_bytes() == b"ab"


def test_the_addresses_of_awkward_files():
    replay = download._address("heroes", "EscapeFromBraxis(Heroic)1_70200.StormR")
    assert replay.endswith("Tests/Replays/EscapeFromBraxis%28Heroic%291_70200.StormR")
    assert download._address("heroes", "LICENSE").endswith("6216e/LICENSE")
