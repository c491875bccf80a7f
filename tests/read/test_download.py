"""Downloads, from a server of our own on loopback."""

import hashlib
import io
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from playtrace.read import download
from playtrace.read.download import DataUnavailable, fetch, public_data_cached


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
        self.send_response(404 if body is None else 200)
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
        server.requests, server.withheld = [], 0
        hashes = dict.fromkeys(["logs/a.csv", "games.tar.gz"], hashlib.sha256(b"ab").hexdigest())
        url = f"http://127.0.0.1:{server.server_port}/"
        monkeypatch.setattr(download, "SOURCES", {"set": {"url": url, "files": hashes}})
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
    with pytest.raises(DataUnavailable, match=r"\A.*set.*\Z"):
        fetch("set")
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_an_archive_with_other_games_is_refused(server, tmp_path):
    server.files["/games.tar.gz"] = archive({"top/log/game1.log": b"a"})
    with pytest.raises(DataUnavailable, match="wrong hash"):
        fetch("set")
    assert not (tmp_path / "set/games.tar.gz").exists()
