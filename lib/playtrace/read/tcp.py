"""TCP segments to the bytes that were sent: each once, and in order."""

import heapq
from collections.abc import Iterator

MAX_WAITING_BYTES = 1 << 20  # a game client sends that much in hours


class Stream:
    """One direction of a connection, from sequence number `start` on.

    >>> stream = Stream(start=100)
    >>> [list(stream.add(*segment)) for segment in [(102, b"cd"), (100, b"ab"), (100, b"ab")]]
    [[], [b'ab', b'cd'], []]
    """

    def __init__(self, start: int) -> None:
        self.start = start
        self.delivered = 0
        self.sent = 0  # more than `delivered` while a segment is missing
        self.waiting: list[tuple[int, bytes]] = []
        self.waiting_bytes = 0

    def add(self, sequence: int, payload: bytes) -> Iterator[bytes]:
        """Take a segment, and yield whatever can now be delivered."""
        ahead = (sequence - self.start - self.delivered + 2**31) % 2**32 - 2**31
        offset = self.delivered + ahead
        self.sent = max(self.sent, offset + len(payload))
        if self.waiting_bytes > MAX_WAITING_BYTES:  # the missing segment is not coming
            self.waiting.clear()
            return
        heapq.heappush(self.waiting, (offset, payload))
        self.waiting_bytes += len(payload)
        while self.waiting and self.waiting[0][0] <= self.delivered:
            offset, payload = heapq.heappop(self.waiting)
            self.waiting_bytes -= len(payload)
            if new := payload[self.delivered - offset :]:
                self.delivered += len(new)
                yield new
