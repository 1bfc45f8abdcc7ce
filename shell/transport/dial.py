"""A dead address costs a short delay, never the deadline: the next is dialled beside it."""

import selectors
import socket
from collections import deque
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from typing import Final, cast

from shell.deadline import Deadline
from shell.resolver import Address
from shell.transport.waiting import shut_on_cancel, time_left

# The delay between attempts that RFC 8305 recommends.
_STAGGER_SECONDS: Final = 0.25


def dial(addresses: Sequence[Address], deadline: Deadline) -> socket.socket | None:
    """The first connection to be accepted, or None once every address has failed."""
    untried = deque(addresses)
    dialling: set[socket.socket] = set()
    with ExitStack() as stack:
        selector = stack.enter_context(selectors.DefaultSelector())
        if deadline.cancellation is not None:
            # Shutting a socket that is still connecting wakes nobody on some systems.
            bell, ringer = map(stack.enter_context, socket.socketpair())
            stack.enter_context(shut_on_cancel(ringer, deadline))
            selector.register(bell, selectors.EVENT_READ)
        while untried or dialling:
            seconds = time_left(deadline)
            if untried:
                try:
                    attempt = _begin(untried.popleft(), stack)
                except OSError:
                    continue
                dialling.add(attempt)
                selector.register(attempt, selectors.EVENT_WRITE)
            ready = selector.select(min(seconds, _STAGGER_SECONDS) if untried else seconds)
            if not ready and not untried:
                raise TimeoutError
            for attempt in dialling.intersection(cast(socket.socket, k.fileobj) for k, _ in ready):
                dialling.remove(attempt)
                selector.unregister(attempt)
                if not attempt.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR):
                    # The stack closes every attempt, so the winner leaves as a new object.
                    return socket.socket(fileno=attempt.detach())
    return None


def _begin(address: Address, stack: ExitStack) -> socket.socket:
    family = socket.AF_INET6 if ":" in address[0] else socket.AF_INET
    attempt = stack.enter_context(socket.socket(family))
    attempt.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    attempt.setblocking(False)
    with suppress(BlockingIOError):
        attempt.connect(address)
    return attempt
