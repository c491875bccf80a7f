"""Files to tables: delimited text, JSON Lines, Parquet, packet captures and replays.

`sources` finds the files and joins what `logs` makes of each. A table goes through `tables`,
`columns` and `values`; a capture through `pcap`, `tcp` and `ragnarok`, led by `captures`.
"""

from playtrace.read.captures import capture_packets, capture_payloads
from playtrace.read.labels import read_labels
from playtrace.read.sources import load, read_actions, read_moves

__all__ = [
    "capture_packets",
    "capture_payloads",
    "load",
    "read_actions",
    "read_labels",
    "read_moves",
]
