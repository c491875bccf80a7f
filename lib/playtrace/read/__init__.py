"""Files to tables: delimited text, workbooks, JSON, Parquet, packet captures and replays.

`sources` finds the files and joins what `logs` makes of each. A table goes through `tables`,
`columns`, `values` and `order`; a capture through `pcap`, `tcp`, `connections` and `captures`.
"""

from playtrace.read.captures import capture_packets, capture_payloads
from playtrace.read.labels import read_labels
from playtrace.read.sources import load, read_actions, read_moves
