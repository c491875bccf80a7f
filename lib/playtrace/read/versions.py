"""What the packets of one Ragnarok Online client version look like, from a TOML file."""

import csv
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from playtrace.read.errors import some
from playtrace.support.aliases import FilePath

Keys = str | Sequence[int | str] | None

BUNDLED = Path(__file__).with_name("clients")
VARIABLE = -1  # in a table of lengths: bytes 2-3 of the packet hold its length

#: The packets that mean something here, and the bytes of the field that is read from each.
FIELD_BYTES = {
    "connect": 4,
    "move": 3,
    "action": 1,
    "maploaded": 0,
    "pickup": 0,
    "skill": 0,
    "useitem": 0,
}


@dataclass(frozen=True)
class Client:
    """A client version, and the keys (if any) with which it hides its packet ids."""

    name: str
    lengths: dict[int, int]  # by packet id
    names: dict[int, str]  # by packet id
    field_at: dict[str, int]  # by packet name
    keys: tuple[int, ...] = ()


def _keys(keys: Keys) -> tuple[int, ...]:
    if keys is None:
        return ()
    try:
        parts = keys.replace(",", " ").split() if isinstance(keys, str) else keys
        k1, k2, k3 = (int(key, 16) if isinstance(key, str) else int(key) for key in parts)
    except (ValueError, TypeError):
        raise ValueError(
            f"keys must be three numbers, like 0x4c17382a,0x7ed174c9,0x29961e4f, not {keys!r}."
        ) from None
    return k1, k2, k3


def _lengths(tables: str | list[str], folder: Path) -> dict[int, int]:
    """The packets' lengths, from tables in `folder` or bundled ones. A later table wins."""
    lengths = {}
    for table in [tables] if isinstance(tables, str) else tables:
        path = folder / table if (folder / table).exists() else BUNDLED / table
        for row in csv.DictReader(path.read_text("utf-8-sig").splitlines()):
            lengths[int(row["id"], 16)] = int(row["length"])
    return lengths


def _parse(path: Path) -> Client:
    spec = tomllib.loads(path.read_text("utf-8-sig"))
    lengths = _lengths(spec["lengths"], path.parent)
    packets = {"maploaded": {"id": 0x007D}} | spec["packets"]
    unknown = set(spec) - {"lengths", "keys", "packets"}
    unknown |= set(packets).difference(FIELD_BYTES)
    unknown |= set().union(*packets.values()) - {"id", "at", "length"}
    if unknown:
        raise ValueError(f"unknown entry {some(sorted(unknown))}")

    names: dict[int, str] = {}
    field_at = {}
    for name in dict.fromkeys(["connect", "move", *packets]):  # the first two must be there
        packet = packets[name]
        number = packet["id"]
        if not isinstance(number, int) or number in names:
            raise ValueError(f"{name} needs an id of its own, without quotes")
        field_size = FIELD_BYTES[name]
        at = int(packet["at"]) if field_size else 2
        length = int(packet.get("length", lengths.get(number, 0)))
        if not 2 <= at <= length - field_size:
            raise ValueError(f"{name} does not fit in {length} bytes: give its length")
        names[number] = name
        field_at[name] = at
        lengths[number] = length
    for number, length in lengths.items():
        if length < 2 and length != VARIABLE:
            raise ValueError(f"the length of {number:#06x} is below 2")
    return Client(path.stem, lengths, names, field_at, _keys(spec.get("keys")))


@cache
def bundled() -> dict[str, Client]:
    return {path.stem: _parse(path) for path in sorted(BUNDLED.glob("*.toml"))}


def _load(client: str) -> Client:
    """A bundled version by its name, or another from its file."""
    if client in bundled():
        return bundled()[client]
    if not Path(client).is_file():
        raise ValueError(
            f"Unknown client version {client}: give one of {some(bundled(), 9)}, or the path of a "
            "TOML file that describes it (see docs/formats.md)."
        )
    try:
        return _parse(Path(client))
    except (KeyError, OSError, TypeError, ValueError, csv.Error) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise ValueError(f"{client}: {cause}. See the example in docs/formats.md.") from None


def candidates(client: FilePath | int | None = None, keys: Keys = None) -> list[Client]:
    """The versions to try on a connection: each with the user's keys, its stock keys, and none."""
    versions = bundled().values() if client is None else [_load(str(client))]
    return [
        replace(version, keys=choice)
        for version in versions
        for choice in dict.fromkeys([_keys(keys), version.keys, ()])
    ]
