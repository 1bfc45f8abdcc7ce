"""A script that times library calls, run by the Python of whichever package it calls.

Each maker below sets up once, and gives a function that makes one call and says how it ended.
Imports are local, because each environment has one package, and because Anvil starts a process
for every call, which imports this file again.
"""

import json
import os
import sys
import time

MODEL = "jev-1.13.0"
HOST = "api.typesafe.ai"
DONE = "validated"


def _ending(annotations):
    return "+".join(sorted({annotation.reason for annotation in annotations}))


def run(config):
    import shell

    return lambda name, source: shell.run(name, source, config=config, allow_export=True).reason


def run_async(config):
    import asyncio

    import shell

    wait = asyncio.Runner().run
    return lambda name, source: (
        wait(shell.run_async(name, source, config=config, allow_export=True)).reason
    )


def check(config):
    import shell

    return lambda name, source: _ending(
        shell.check(name, source, config=config, allow_export=True).annotations
    )


def check_async(config):
    import asyncio

    import shell

    wait = asyncio.Runner().run
    return lambda name, source: _ending(
        wait(shell.check_async(name, source, config=config, allow_export=True)).annotations
    )


def _declared(config):
    """A class of `count` choices, each among that many `options`, and the call's arguments."""
    from typing import Literal

    import shell

    count, options = config["count"], config["options"]
    choice = shell.Choice[Literal[tuple(f"team {n}" for n in range(options))]]
    fields = {f"q{n}": shell.question(f"Who should handle part {n}?") for n in range(count)}
    hints = {"__annotations__": dict.fromkeys(fields, choice)}
    questions = type("Routing", (shell.Questions,), fields | hints)
    return questions, {"config": config["settings"], "allow_export": True}


def ask(config):
    import shell

    questions, given = _declared(config)
    return lambda state: shell.ask(questions, state, **given).annotation.reason


def ask_async(config):
    import asyncio

    import shell

    (questions, given), wait = _declared(config), asyncio.Runner().run
    return lambda state: wait(shell.ask_async(questions, state, **given)).annotation.reason


def ask_many(config):
    import shell

    questions, given = _declared(config)
    return lambda states: _ending(
        asked.annotation for _, asked in shell.ask_many(questions, states, rate=10**9, **given)
    )


def audit(config):
    import shell

    return lambda items: _ending(
        item.annotation for item in shell.audit(items, config=config, allow_export=True).items
    )


def preview(config):
    import shell

    return lambda name, source: list(shell.preview(name, source, config=config).bodies)


def verify(config):
    import shell

    return lambda saved, source: DONE if shell.verify(saved, source, config=config) else "stale"


def latest(config):
    import shell

    advisor = shell.LatestAdvisor(config=config, allow_export=True)

    def call(source):
        advisor.submit(source)
        return advisor.latest(wait=5).reason

    return call


def sdk(_config):
    from typesafe_sdk import TypeSafeClient

    client = TypeSafeClient()

    def call(state, questions):
        answers = client.system_one(state, questions, model=MODEL).answers
        return DONE if len(answers) == len(questions) else "unanswered"

    return call


def advise(config):
    from anvil.cli.jev import advise
    from anvil.jev import JevConfig

    jev = JevConfig.from_mapping(config["jev"])
    return lambda name, source: advise(jev, name, source, allow_api=True, allow_export=True)[
        "reason"
    ]


def bare(_config):
    import socket
    import ssl

    plain = socket.create_connection((HOST, 443))
    plain.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    tls = ssl.create_default_context().wrap_socket(plain, server_hostname=HOST)
    head = (
        f"POST /v1/systemone HTTP/1.1\r\nHost: {HOST}\r\nContent-Type: application/json\r\n"
        f"Authorization: Bearer {os.environ['TYPESAFE_API_KEY']}\r\nContent-Length: %d\r\n\r\n"
    ).encode()

    def call(text):
        body, reply = text.encode(), b""
        tls.sendall(head % len(body) + body)
        while not reply.endswith(b"\r\n0\r\n\r\n"):
            if not (piece := tls.recv(65536)):
                return "closed"
            reply += piece
        return DONE if reply.startswith(b"HTTP/1.1 200") and b'"answers"' in reply else "refused"

    return call


def timed(call, arguments):
    wall, cpu = time.perf_counter(), time.process_time()
    ending = call(*arguments)
    cpu, wall = time.process_time() - cpu, time.perf_counter() - wall
    return ending, [wall, cpu]


def traced(call, arguments):
    """Tracing slows a call, so this gives its peak of allocated memory and no time."""
    import tracemalloc

    tracemalloc.start()
    ending = call(*arguments)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return ending, [0, 0, peak]


def main(maker, config):
    call = globals()[maker](json.loads(config))
    for line in sys.stdin:
        order = json.loads(line)
        measure = traced if order["traced"] else timed
        print(json.dumps([measure(call, arguments) for arguments in order["calls"]]), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
