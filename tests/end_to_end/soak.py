"""Makes 10,000 calls to a stand-in on loopback, and prints what this process holds as it goes.

It is a process of its own, so that neither the stand-in nor pytest is in the figures.
"""

import asyncio
import gc
import json
import os
import sys
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import shell
from core.gate.key import parse_key
from shell.testing import enabling

CALLS, ROUNDS, THREADS = 10_000, 10, 8
FAULTS = ["stall", "429", "500", "redirect", "garbage", "huge", "gzip", "cut", "hang up", "label"]
ADDRESS = ("127.0.0.1", int(sys.argv[1]))
EFFECTS = shell.Effects(
    credentials=lambda grant: parse_key("dummy-key-of-the-soak", "the soak"),
    resolver=lambda host, port: [ADDRESS],
)


def call(index):
    """Three calls in ten meet a fault, and one in seven is awaited."""
    fault = FAULTS[index // 10 % len(FAULTS)] if index % 10 < 3 else "none"
    given = "evidence_triage", {"claim": fault, "observation": f"Call {index}."}
    arguments = {
        "config": enabling("evidence_triage", timeout_seconds=0.1 if fault == "stall" else 60),
        "allow_export": True,
        "effects": EFFECTS,
    }
    if index % 7:
        return fault, shell.run(*given, **arguments).reason
    return fault, asyncio.run(shell.run_async(*given, **arguments)).reason


def holdings():
    gc.collect()
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    return {
        "threads": threading.active_count(),
        "descriptors": len(os.listdir("/proc/self/fd")),
        "blocks": sys.getallocatedblocks(),
        "resident_kib": pages * os.sysconf("SC_PAGE_SIZE") // 1024,
    }


outcomes, rounds = Counter(), []
for start in range(0, CALLS, CALLS // ROUNDS):
    with ThreadPoolExecutor(THREADS) as threads:
        outcomes.update(map(": ".join, threads.map(call, range(start, start + CALLS // ROUNDS))))
    rounds.append(holdings())
print(json.dumps({"outcomes": outcomes, "rounds": rounds}))
