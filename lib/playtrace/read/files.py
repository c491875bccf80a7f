"""Open a file, gzipped or not, and word what goes wrong with it."""

import gzip
import io
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

MAX_UNPACKING_RATIO = 200  # real logs and captures shrink 3 to 30 times
ALWAYS_UNPACKED_BYTES = 64 << 20
MAX_WHOLE_FILE_BYTES = 2 << 30  # tables and replays are held in memory; captures are streamed


class LimitError(ValueError):
    """A file is past one of the stated limits."""


class Input:
    """The unpacked bytes of a file, counted so that a gzip bomb is stopped early."""

    def __init__(self, stream: io.BufferedReader | gzip.GzipFile, packed_size: int) -> None:
        self.stream = stream
        self.packed_size, self.position = packed_size, 0
        self.limit = max(ALWAYS_UNPACKED_BYTES, MAX_UNPACKING_RATIO * packed_size)
        self.head = stream.read(32)
        stream.seek(0)

    def read(self, size: int) -> bytes:
        data = self.stream.read(size)
        self.position += len(data)
        if self.position > self.limit:
            raise LimitError(
                f"it unpacks to over {MAX_UNPACKING_RATIO} times its size. If that is right, "
                "unpack it first."
            )
        return data

    def read_all(self) -> bytes:
        parts: list[bytes] = []
        while max(self.packed_size, self.position) <= MAX_WHOLE_FILE_BYTES:
            if not (part := self.read(max(self.packed_size, 1 << 20))):
                return b"".join(parts)
            parts.append(part)
        raise LimitError(f"it holds over {MAX_WHOLE_FILE_BYTES >> 30} GiB. Split it.")


@contextmanager
def opened(path: Path) -> Iterator[Input]:
    """Open `path`. Whatever goes wrong inside the block becomes a ValueError that names it."""
    try:
        with path.open("rb") as raw:
            stream = gzip.GzipFile(fileobj=raw) if raw.peek(2)[:2] == b"\x1f\x8b" else raw
            file = Input(stream, path.stat().st_size)
            if not file.head:
                raise ValueError("the file is empty. Record or export it again.")
            yield file
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise ValueError(f"{path}: the gzip data is damaged ({error}). Copy it again.") from None
    except OSError as error:
        raise ValueError(f"{path}: {error.strerror or error}. Check the path.") from None
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def some(items: Iterable[object], most: int = 5, separator: str = ", ") -> str:
    """List the first few items for a message.

    >>> some("abcd", most=2)
    'a, b, and 2 more'
    """
    texts = [str(item) for item in items]
    rest = [f"and {len(texts) - most:,} more"] if len(texts) > most else []
    return separator.join(texts[:most] + rest)
