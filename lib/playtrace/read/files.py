"""Open a file, packed or not, and word what goes wrong with it."""

import bz2
import gzip
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import BufferedIOBase, BufferedReader
from pathlib import Path
from typing import IO, TypeAlias

from playtrace.read.errors import LimitError, naming

MAX_UNPACKING_RATIO = 200  # real logs and captures shrink 3 to 30 times
ALWAYS_UNPACKED_BYTES = 64 << 20
MAX_WHOLE_FILE_BYTES = 2 << 30  # tables and replays are held in memory; captures are streamed

_Stream: TypeAlias = IO[bytes] | BufferedIOBase
#: How to open a packed file, by its first bytes.
_PACKINGS: dict[bytes, Callable[[BufferedReader], _Stream]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}


class Input:
    """The unpacked bytes of a file, counted so that one that unpacks without end is stopped."""

    def __init__(self, stream: _Stream, packed_size: int) -> None:
        self.stream = stream
        self.packed_size = packed_size
        self.position = 0
        self.limit = max(ALWAYS_UNPACKED_BYTES, MAX_UNPACKING_RATIO * packed_size)
        self.head = stream.read(32)  # enough to tell the format
        stream.seek(0)

    def read(self, size: int) -> bytes:
        data = self.stream.read(size)
        self.position += len(data)
        if self.position > self.limit:
            raise LimitError(
                f"it unpacks to over {MAX_UNPACKING_RATIO} times its size. If that is right, "
                "unpack it first, or save a workbook as CSV."
            )
        return data

    def read_all(self) -> bytes:
        parts: list[bytes] = []
        while max(self.packed_size, self.position) <= MAX_WHOLE_FILE_BYTES:
            part = self.read(max(self.packed_size, 1 << 20))
            if not part:
                return b"".join(parts)
            parts.append(part)
        raise LimitError(f"it holds over {MAX_WHOLE_FILE_BYTES >> 30} GiB. Split it.")


def _unzipped(raw: BufferedReader) -> _Stream:
    """The one visible file in a zip archive. A workbook is such an archive too, and stays whole."""
    archive = zipfile.ZipFile(raw)
    names = [name for name in archive.namelist() if not re.search(r"(^|/)\.|/$", name)]
    if "[Content_Types].xml" in names or "mimetype" in names:
        raw.seek(0)
        return raw
    if len(names) != 1:
        raise ValueError(f"the archive holds {len(names)} files. Unpack it into a folder.")
    return archive.open(names[0])


def _unpacked(raw: BufferedReader) -> _Stream:
    for start, unpack in (_PACKINGS | {b"PK\3\4": _unzipped}).items():
        if raw.peek(5).startswith(start):
            try:
                return unpack(raw)
            except RuntimeError as error:  # a password, or a rare method
                raise ValueError(f"{error}. Unpack it first.") from None
    return raw


@contextmanager
def opened(path: Path) -> Iterator[Input]:
    """Open `path`. Whatever goes wrong inside the block becomes a ValueError that names it."""
    with naming(path):
        try:
            with path.open("rb") as raw:
                file = Input(_unpacked(raw), path.stat().st_size)
                if not file.head:
                    raise ValueError("the file is empty. Record or export it again.")
                yield file
        except (EOFError, OSError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
            if isinstance(error, OSError) and error.errno:
                raise ValueError(f"{error.strerror}. Check the path.") from None
            raise ValueError(
                f"the workbook, zip, bzip2, xz or gzip data is damaged ({error}). Save it as CSV, "
                "or copy it again."
            ) from None
