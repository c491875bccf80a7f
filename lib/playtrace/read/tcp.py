"""TCP segments to the bytes that were sent: each once, and in order."""

import heapq
from collections.abc import Iterable, Iterator

MAX_WAITING_BYTES = 1 << 20  # a game client sends that much in hours
Piece = tuple[float, int, bytes]  # time, the bytes lost before it, its own bytes


class Stream:
    """One direction of a connection, from sequence number `start` on.

    >>> stream = Stream(start=100)
    >>> list(stream.add(0.5, 102, b"cd")), list(stream.add(0.7, 100, b"a")), list(stream.take(True))
    ([], [(0.7, 0, b'a')], [(0.7, 1, b'cd')])
    """

    def __init__(self, start: int) -> None:
        self.start = start
        self.delivered = 0  # bytes, lost ones included
        self.first_time = 0.0  # of the first delivery
        self.last_time = 0.0
        self.waiting: list[tuple[int, float, bytes]] = []  # a heap of offset, time and payload
        self.waiting_bytes = 0

    def add(self, time: float, sequence: int, payload: bytes) -> Iterable[Piece]:
        """Take a segment, and return whatever can now be delivered."""
        # Sequence numbers wrap at 2**32, so the nearer way round counts.
        ahead = (sequence - self.start - self.delivered + 2**31) % 2**32 - 2**31
        is_next = not (ahead or self.waiting)
        if payload and is_next and 0 < self.last_time <= time:  # as nearly always
            self.delivered += len(payload)
            self.last_time = time
            return [(time, 0, payload)]
        heapq.heappush(self.waiting, (self.delivered + ahead, time, payload))
        self.waiting_bytes += len(payload)
        return self.take(ended=False)

    def take(self, ended: bool) -> Iterator[Piece]:
        """A missing segment is waited for until the capture has `ended`, or too much waits."""
        while self.waiting:
            gap = max(0, self.waiting[0][0] - self.delivered)
            if gap and not ended and self.waiting_bytes <= MAX_WAITING_BYTES:
                return
            offset, time, payload = heapq.heappop(self.waiting)
            self.waiting_bytes -= len(payload)
            new = payload[self.delivered + gap - offset :]  # without what was sent before
            if new or gap:
                self.delivered += gap + len(new)
                # The stream's order stands, whatever the clock says.
                self.last_time = max(self.last_time, time)
                self.first_time = self.first_time or time
                yield self.last_time, gap, new
