"""The deadline lives in the socket: each read and write gets only the time that is left."""

import io
import socket
from typing import TYPE_CHECKING, Final

from core import limits
from shell.deadline import Deadline
from shell.transport.faults import framing_too_long
from shell.transport.waiting import time_left

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

HEAD_BYTES: Final = 64 * limits.KIB
# One TLS record, so that a read leaves nothing decrypted but unseen.
_BUFFER_BYTES: Final = 16 * limits.KIB


class Wire(io.RawIOBase):
    """One exchange's use of a socket, which it does not own. It reads `allowance` bytes at most."""

    def __init__(self, sock: socket.socket, deadline: Deadline) -> None:
        self._sock = sock
        self._received = 0
        self.deadline = deadline
        self.allowance = HEAD_BYTES
        self.started = False
        self.ended = False

    def send(self, data: bytes) -> None:
        unsent = memoryview(data)
        while unsent:
            self._sock.settimeout(time_left(self.deadline))
            self.started = True
            unsent = unsent[self._sock.send(unsent) :]

    def readinto(self, buffer: "WriteableBuffer", /) -> int:
        if self._received >= self.allowance:
            raise framing_too_long()
        self._sock.settimeout(time_left(self.deadline))
        count = self._sock.recv_into(buffer)
        if not count:
            time_left(self.deadline)  # A cancellation must not pass for the end of the reply.
            self.ended = True
        self._received += count
        return count

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._received


class Stream(io.BufferedReader):
    """A wire, buffered, in the shape that `http.client` takes for a socket."""

    def __init__(self, wire: Wire) -> None:
        super().__init__(wire, _BUFFER_BYTES)

    def makefile(self, mode: str) -> "Stream":
        return self

    def close(self) -> None:
        """Stay open when a response closes, to tell whether anything followed it."""

    def is_drained(self) -> bool:
        return self.tell() == self.raw.tell()
