"""Proof that a file is one that we wrote, for this same job, and that nobody has changed since.

The commands replace or delete no other file. Each folder that they write to gets a hidden list of
receipts, and a receipt is a hash of the job, the file's name and its content. A *job* is any text
that says what the file was made from.
"""

from hashlib import sha256
from pathlib import Path

RECEIPTS = ".playtrace-receipts"


def _receipt(path: Path, job: str) -> str:
    return sha256(ascii((job, path.name)).encode() + path.read_bytes()).hexdigest()


def add_receipt(path: Path, job: str) -> None:
    """Note that we have just written `path`."""
    with path.with_name(RECEIPTS).open("a") as receipts:
        print(_receipt(path, job), file=receipts)


def may_write(path: Path, job: str) -> bool:
    """Whether `path` is free, or holds just what this `job` once wrote there."""
    if not path.exists():
        return True
    receipts = path.with_name(RECEIPTS)
    return receipts.exists() and _receipt(path, job) in receipts.read_text()
