"""Files to tables: packet captures, replays, and users' own tables.

`sources` is the way in. It has `finding` list the files and read each into a `logs.Log`, and
`order` join those. A capture goes through `pcap`, `tcp`, `connections` and `captures`, and a replay
through `replays`. The subpackage `tables` is loaded only when a table is read.
"""

from playtrace.read.captures import capture_packets, capture_payloads
from playtrace.read.errors import Ambiguous
from playtrace.read.sources import load, read_actions, read_moves
