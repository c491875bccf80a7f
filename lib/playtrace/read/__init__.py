"""Files to tables: packet captures, replays, and users' own tables.

`sources` makes one table of what `logs` reads from each file. A capture goes through `pcap`, `tcp`,
`connections` and `captures`. The rest is loaded only when it is needed: `replays`, the subpackage
`tables`, `several` for folders and lists, and `order`, which sorts rows and joins files.
"""

from playtrace.read.captures import capture_packets, capture_payloads
from playtrace.read.errors import Ambiguous
from playtrace.read.sources import load, read_actions, read_moves
