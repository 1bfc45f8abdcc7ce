"""A real process on real TLS meets faults and kills, and is run again until it succeeds."""

import random
import subprocess
import sys
import threading
from collections import Counter

import pytest

from tests.support.cli import ROOT, cli
from tests.support.standin import Behaviour
from tests.support.tables import Folder, numbers_in, own_answers

ROWS, AT_ONCE = 400, 8
FAULTS = [
    Behaviour(status=500),
    Behaviour(status=403, body="<html>"),
    Behaviour(body="{"),
    Behaviour(close="before_reply"),
    Behaviour(close="mid_body"),
]
# With a step named, the process kills itself on entering it: no timer could hit those moments.
PROGRAM = """
import os, signal, sys
from core.gate.key import parse_key
from shell.cli.main import main
from shell.effects import Effects

port, step, *words = sys.argv[1:]
def watch(frame, event, _):
    if frame.f_code.co_name == step and "tables" in frame.f_code.co_filename:
        if event == ("return" if step == "_replace_with" else "call"):
            os.kill(os.getpid(), signal.SIGKILL)
if step:
    sys.setprofile(watch)
key, loopback = parse_key("a-dummy-key-0000", "the test"), [("127.0.0.1", int(port))]
sys.exit(main(words, Effects(credentials=lambda _: key, resolver=lambda *_: loopback)))
"""
STEPS = ["begin", "note_output", "_replace_with"]


class Chaos:
    """A row's faults depend on the seed and its attempt, and not on the order of arrival."""

    def __init__(self, seed):
        self.seed, self.lock = seed, threading.Lock()
        self.attempts, self.paid = Counter(), Counter()
        self.process, self.requests_left = None, 0

    def __call__(self, request):
        numbers = list(numbers_in(request.json).values())
        with self.lock:
            self.attempts.update(numbers)
            self.requests_left -= 1
            if self.requests_left == 0:
                self.process.kill()
            luck = random.Random(repr((self.seed, numbers[0], self.attempts[numbers[0]])))
            if numbers[0] == self.seed and self.attempts[self.seed] == 1:
                return Behaviour(status=429, headers={"retry-after": "1"})
            if luck.random() < 0.15:
                return luck.choice(FAULTS)
            self.paid.update(numbers)
        return Behaviour(answers=own_answers(request.json), think_ms=luck.random() * 5)


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
@pytest.mark.parametrize(("seed", "pack"), [(1, 1), (0, 3)])
def test_every_row_ends_with_its_own_answer_exactly_once(tmp_path, standin, seed, pack):
    assert cli("enable", "judge", "--allow-api").code == 0
    folder, chaos, luck, codes = Folder(tmp_path, ROWS), Chaos(seed), random.Random(seed), []
    standin.behave(chaos)
    words = [*folder.words, "--allow-export", f"--pack={pack}", f"--concurrency={AT_ONCE}"]
    kills = [luck.randrange(1, 70 // pack) for _ in range(4)]
    plan = [(0, STEPS[0]), *((count, "") for count in kills), *((0, it) for it in STEPS[1:])]
    while 0 not in codes:
        assert len(codes) < 30, codes
        chaos.requests_left, step = plan.pop(0) if plan else (0, "")
        argv = [sys.executable, "-c", PROGRAM, str(standin.address[1]), step, *words]
        chaos.process = subprocess.Popen(argv, cwd=ROOT, stdout=subprocess.DEVNULL)
        codes.append(chaos.process.wait(120))

    assert (codes[:7], set(codes[7:]) <= {0, 3}) == ([-9] * 7, True)
    folder.assert_each_has_its_own_answer(ROWS)
    # Only an answer that was on its way at a kill is paid for again.
    assert chaos.paid.total() - ROWS <= len(kills) * AT_ONCE * pack
    assert sorted(path.name for path in tmp_path.glob("out*")) == [
        "out.csv",
        "out.csv.jev-progress",
    ]
