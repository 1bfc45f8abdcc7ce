"""`batch` and `qualify` on tables of many shapes, with no latency and no rate to wait for."""

import csv
from functools import cache, partial

from msgspec import Struct

from core import limits
from core.protocol.questions import MOST_OPTIONS
from tests.benchmarks import inputs
from tests.benchmarks.growth import growth, single

_NO_RATE = ("--rate", 10**9)
_LENGTHS = (10, 500, 5000)
_DISTINCT_TEXTS = 500
_PATIENCE_SECONDS = 3_600


class Shape(Struct, frozen=True, kw_only=True):
    kind: str = "prose"
    cell_bytes: int = 200
    columns: int = 1
    # Those that are in the file, and are not sent.
    other_columns: int = 0
    questions: int = 1
    options: int = 3


_SHAPES = {
    "200 B of prose": Shape(),
    "20 KB of prose": Shape(cell_bytes=20_000),
    "4 KB of code": Shape(kind="code", cell_bytes=4000),
    "4 KB of CJK": Shape(kind="CJK", cell_bytes=4000),
    "100 columns sent": Shape(cell_bytes=30, columns=100),
    "1,000 columns not sent": Shape(other_columns=1000),
    f"{limits.QUESTIONS} questions": Shape(questions=limits.QUESTIONS),
    f"{limits.QUESTIONS} questions on 15 KB": Shape(questions=limits.QUESTIONS, cell_bytes=15_000),
    f"{MOST_OPTIONS} options": Shape(options=MOST_OPTIONS),
}


@cache
def _text(kind, size, number):
    return inputs.text(kind, size, number)


class _Table:
    """Labelled rows, no two alike. Each method times one command, in a new home."""

    def __init__(self, bench, shape, count):
        self._bench, self._count = bench, count
        folder, questions = bench.home(), inputs.choices(shape.questions, shape.options)
        self._rows, self._record = folder.project / "rows.csv", folder.project / "record.jsonl"
        sent = [f"text{n}" for n in range(shape.columns)]
        self._given = ["--questions", folder.save("questions.json", questions)]
        self._given += ["--input", self._rows, "--columns", ",".join(sent)]
        others = range(shape.other_columns)
        with self._rows.open("w", newline="", encoding="utf-8") as file:
            writer = csv.writer(file)
            writer.writerow([*sent, *questions, *(f"other{n}" for n in others)])
            for row in range(count):
                seeds = ((row + n) % _DISTINCT_TEXTS for n in range(shape.columns))
                cells = [f"{row}: {_text(shape.kind, shape.cell_bytes, n)}" for n in seeds]
                labels = [f"team {(row + n) % shape.options}" for n in range(shape.questions)]
                writer.writerow([*cells, *labels, *(row * n for n in others)])

    def _run(self, *words, accept):
        argv = [self._bench.ours, *words, "--json"]
        home = self._bench.home(others=["judge"])
        return self._bench.process(home, argv, accept=accept, patience=_PATIENCE_SECONDS)

    def _every_row(self, field):
        return lambda ended: ended.data.get(field) == self._count

    def preview(self):
        words = ("batch", *self._given, "--prefix", "jev_", "--preview")
        return self._run(*words, accept=self._every_row("to_send"))

    def batch(self):
        words = ("batch", *self._given, "--prefix", "jev_", "--out", "out.csv", *_NO_RATE)
        return self._run(*words, "--allow-export", accept=self._every_row("answered"))

    def qualify(self):
        self._record.unlink(missing_ok=True)
        words = ("qualify", "run", *self._given, "--out", self._record, *_NO_RATE)
        return self._run(*words, "--allow-export", accept=self._every_row("completed"))

    def report(self):
        """Of the record that `qualify` left."""
        words = ("qualify", "report", self._record, "--cases", self._rows, "--html", "report.html")
        return self._run(*words, accept=lambda ended: bool(ended.data))


_COMMANDS = {
    "`batch --preview`": _Table.preview,
    "`batch`": _Table.batch,
    "`qualify run`": _Table.qualify,
    "`qualify report`": _Table.report,
}


def table_shapes(bench):
    # The commands say that every row was answered, and the stand-in's log would be huge.
    bench.behave(log=False)
    for label, shape in _SHAPES.items():
        table = _Table(bench, shape, 500)
        for name, command in _COMMANDS.items():
            yield single(bench, f"{name}, 500 rows, {label}", partial(command, table))


def long_tables(bench):
    bench.behave(log=False)
    table = cache(partial(_Table, bench, Shape()))
    for name, command in _COMMANDS.items():
        yield growth(bench, name, _LENGTHS, lambda n, run=command: run(table(n)), unit="rows")
