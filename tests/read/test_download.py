"""Downloads, from a server of our own on loopback."""

import hashlib
import io
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from playtrace.datasets import _download as download
from playtrace.datasets._download import DataUnavailable, fetch, game_logs, public_data_cached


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
            "hanabi": {"url": url, "files": {"games.tar.gz": "other"}, "contents": digest},
        }
        monkeypatch.setattr(download, "SOURCES", sources)
        monkeypatch.setattr(download, "_PAUSES_S", [0, 0, 0])
        monkeypatch.setenv("PLAYTRACE_DATA", str(tmp_path))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_data_is_downloaded_once(server, tmp_path):
    assert not public_data_cached() and server.requests == []
    assert fetch("set")["logs/a.csv"] == tmp_path / "set/logs/a.csv"
    assert fetch("set")["logs/a.csv"].read_bytes() == b"ab"
    assert game_logs(fetch("hanabi")["games.tar.gz"]) == {"1": b"a", "2": b"b"}
    assert public_data_cached() and server.requests == ["/logs/a.csv", "/games.tar.gz"]


@pytest.mark.parametrize("dataset", ["set", "hanabi"])
@pytest.mark.parametrize(
    "content",
    [b"<html>Sign in</html>", archive({"top/log/game1.log": b"a"})],
    ids=["page", "other"],
)
def test_a_wrong_file_in_the_cache_is_fetched_again(server, dataset, content):
    paths = {name: path for name in ("set", "hanabi") for path in fetch(name).values()}
    right = paths[dataset].read_bytes()
    paths[dataset].write_bytes(content)
    assert not public_data_cached()
    fetch(dataset)
    assert public_data_cached() and paths[dataset].read_bytes() == right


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


def test_a_web_page_in_place_of_an_archive_is_never_cached(server, tmp_path):
    server.files["/games.tar.gz"] = b"<html>Sign in</html>"
    with pytest.raises(DataUnavailable, match="games.tar.gz came with the wrong hash"):
        fetch("hanabi")
    assert not list((tmp_path / "hanabi").iterdir())


def test_a_name_is_quoted_and_a_file_may_have_an_address_of_its_own(server):
    source = download.SOURCES["set"]
    source["files"] = dict.fromkeys(["a (1).csv", "LICENSE"], source["files"]["logs/a.csv"])
    source["elsewhere"] = {"LICENSE": source["url"] + "logs/a.csv"}
    server.files["/a%20%281%29.csv"] = b"ab"
    assert [path.read_bytes() for path in fetch("set").values()] == [b"ab", b"ab"]
