"""`batch` beside the two tools that ask Jev about a table, and its memory on a million rows."""

import csv
import json
from functools import cache, partial

from tests.benchmarks import inputs
from tests.benchmarks.figures import faster, outgrows
from tests.benchmarks.growth import Growth
from tests.benchmarks.rows import LATENCY, line, race

_ROW_BYTES = 200
_PACK = 32
_URGENT = "Does `text` report something that needs attention today?"
_TEAM = "Which team should handle `text`?"
_TEAMS = {"billing": "Payments", "technical": "Faults and outages", "unknown": "Cannot tell"}
_ONE_QUESTION = {"urgent": {"type": "noul", "instructions": _URGENT}}
_TWO_QUESTIONS = _ONE_QUESTION | {
    "team": {"type": "choice", "instructions": _TEAM, "criteria": _TEAMS}
}
# JSON is YAML too.
_JEV_TABLE_SPEC = {
    "spec": 0,
    "id": "benchmark",
    "version": "0.1.0",
    "license": "CC0-1.0",
    "tested": None,
    "description": "A benchmark.",
    "state": {"description": "A support ticket.", "fields": ["text"]},
    "questions": _ONE_QUESTION
    | {"team": {"type": "choice", "instructions": _TEAM, "options": _TEAMS}},
}
# It is a library, so this is the least program that takes a file to a file.
_ULTRALIGHTSPEED = f"""
import csv, sys
from jev_ultralightspeed import classify
rows = list(csv.DictReader(open(sys.argv[1], newline="")))
answers = classify([row["text"] for row in rows], {_URGENT!r})
with open("out.csv", "w", newline="") as file:
    writer = csv.writer(file)
    writer.writerow(["id", "text", "urgent"])
    writer.writerows([*row.values(), answer.yes] for row, answer in zip(rows, answers))
"""


@cache
def _texts():
    return [inputs.text("prose", _ROW_BYTES, number) for number in range(4_000)]


def _rows(bench, count):
    """No two are alike, since a peer sends a repeated row once."""
    path, texts = bench.home().project / "rows.csv", _texts()
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "text"])
        writer.writerows((n, f"Ticket {n}: {texts[n % len(texts)]}") for n in range(count))
    return path


def _timed(bench, home, argv, count, requests, **options):
    """A run in a new home, so that none resumes another or counts against its rate."""

    def has_every_answer(ended):
        if ended.code:
            return False
        with (home.project / "out.csv").open(newline="", encoding="utf-8-sig") as file:
            return sum(bool(row["urgent"]) for row in csv.DictReader(file)) == count

    return bench.process(home, argv, accept=has_every_answer, requests=requests, **options)


def _ours(bench, rows, count, questions, requests, *words, **options):
    home = bench.home(others=["judge"])
    argv = [bench.ours, "batch", "--questions", home.save("questions.json", questions)]
    argv += ["--input", rows, "--columns", "text", "--out", "out.csv", "--allow-export", *words]
    return _timed(bench, home, argv, count, requests, **options)


def table(bench, count=500):
    bench.behave(**LATENCY)
    rows = _rows(bench, count)

    def theirs(_):
        home = bench.home()
        spec = home.save("pack.yaml", json.dumps(_JEV_TABLE_SPEC))
        argv = [bench.program("jev-table", "jev-table"), rows, "--spec", spec, "--out", "out.csv"]
        return [_timed(bench, home, argv, count, count)]

    timings = race(bench, 3, lambda _: [_ours(bench, rows, count, _TWO_QUESTIONS, count)], theirs)
    work = f"`batch`, {count} rows, simulated latency"
    yield line(work, "jev-table", *timings, faster(2), rows=count)


def table_packed(bench, count=4_000):
    bench.behave(**LATENCY)
    rows, requests = _rows(bench, count), count // _PACK
    ours = partial(_ours, bench, rows, count, _ONE_QUESTION, requests, "--pack", _PACK)
    argv = [bench.program("jev-ultralightspeed", "python"), "-c", _ULTRALIGHTSPEED, rows]
    timings = race(
        bench, 3, lambda _: [ours()], lambda _: [_timed(bench, bench.home(), argv, count, requests)]
    )
    work = f"`batch --pack {_PACK}`, {count:,} rows, simulated latency"
    yield line(work, "jev-ultralightspeed", *timings, faster(2), rows=count)


def table_memory(bench):
    """With no latency and no rate to wait for, and the stand-in's log off for its size."""
    bench.behave(log=False)
    sizes = (1_000, 10_000, 100_000) if bench.quick else (10_000, 100_000, 1_000_000)
    words = ("--pack", _PACK, "--rate", 10**9)
    timings = [
        _ours(bench, _rows(bench, count), count, _ONE_QUESTION, 0, *words, patience=3_600)
        for count in sizes
    ]
    grows = outgrows(sizes, [each.peak for each in timings], flat=True)
    flag = "memory grows with the rows" if grows else ""
    yield Growth(f"`batch --pack {_PACK}`", "rows", sizes, timings, flag)


TABLE_ROWS = {"table": table, "table-packed": table_packed}
