"""What a full history and a full cache cost the commands that use them."""

import itertools
import os
import pty
import sqlite3
import threading
from contextlib import closing, suppress
from functools import partial

from shell.storage import cache, history
from tests.benchmarks import inputs
from tests.benchmarks.bench import (
    silent,
)
from tests.benchmarks.growth import growth


def _fill(home, name, table, copied, rows):
    """Copy the store's first row until it has `rows`."""
    with closing(sqlite3.connect(next(home.folder.rglob(name)))) as store, store:
        statement = f"INSERT INTO {table} ({', '.join(copied)}) SELECT {', '.join(copied.values())}"
        (held,) = store.execute(f"SELECT count(*) FROM {table}").fetchone()
        store.executemany(f"{statement} FROM {table} LIMIT 1", [()] * (rows - held))


def _panel(bench, home):
    """Open it on a terminal, and quit when it has drawn the guards."""
    screen, terminal = pty.openpty()
    drawn = bytearray()

    def watch():
        with suppress(OSError):
            while b"tool_guard" not in drawn:
                drawn.extend(os.read(screen, 65536))
            os.write(screen, b"q")
            while os.read(screen, 65536):
                pass

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        return bench.process(
            home, [bench.ours, "panel"], terminal=os.ttyname(terminal), patience=20
        )
    finally:
        os.close(terminal)
        watcher.join()
        os.close(screen)


def stores(bench):
    numbers = itertools.count()
    homes = {percent: bench.home("tool_guard") for percent in (1, 10, 100)}

    def hook(home, number=None):
        event = inputs.command_event(home, next(numbers) if number is None else number)
        argv = [bench.ours, "hook", "claude-code"]
        return bench.process(home, argv, event, accept=silent, requests=int(number is None))

    def hit(home):
        number = next(numbers)
        bench.start(home, [bench.ours, "hook", "claude-code"], inputs.command_event(home, number))
        return hook(home, number)

    def filled(percent):
        home = homes[percent]
        hook(home)
        calls = {name: name for name in ("capability", "is_verdict", "record")}
        answers = {"request_digest": "hex(randomblob(32))", "at": "at", "answers": "answers"}
        for in_run in (0, 1):
            place = f"(SELECT coalesce(max(place), 0) + 1 FROM calls WHERE in_run = {in_run})"
            rows = (1 + in_run) * history.MOST_OF_A_KIND * percent // 100
            copied = calls | {"in_run": str(in_run), "place": place}
            _fill(home, "history.sqlite3", "calls", copied, rows)
        _fill(home, "answers.sqlite3", "answers", answers, cache.MOST_ROWS * percent // 100)
        return home

    def command(*words):
        return lambda home: bench.process(home, [bench.ours, *words])

    for work, measure, flat in (
        ("`hook`, cache miss", hook, True),
        ("`hook`, cache hit", hit, True),
        ("`history`", command("history"), True),
        ("`dismiss`", command("dismiss", "500"), True),
        ("`status`", command("status"), True),
        ("`panel`", partial(_panel, bench), True),
        (
            "`history`, a capability with no rows",
            command("history", "--capability", "judge"),
            False,
        ),
        ("`stats`", command("stats"), False),
        ("`doctor`", command("doctor"), False),
        ("`cache clear`", command("cache", "clear"), False),
    ):
        yield growth(
            bench,
            f"{work}, history and cache filling",
            tuple(homes),
            lambda percent, measure=measure: measure(filled(percent)),
            unit="%",
            flat=flat,
        )
