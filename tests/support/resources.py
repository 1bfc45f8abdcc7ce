"""What this process holds, for tests of leaks."""

import os
import threading
from contextlib import contextmanager

import pytest

needs_proc = pytest.mark.skipif(not os.path.isdir("/proc/self/fd"), reason="needs Linux's /proc")


def our_threads():
    return [thread for thread in threading.enumerate() if thread.name.startswith("anvil-jev")]


def descriptors():
    return len(os.listdir("/proc/self/fd"))


@contextmanager
def threads_limited_to(most):
    """As a system that lets us have only `most` threads."""
    start = threading.Thread.start

    def limited(thread):
        if thread.name.startswith("anvil-jev") and len(our_threads()) >= most:
            raise RuntimeError("can't start new thread")
        start(thread)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(threading.Thread, "start", limited)
        yield
