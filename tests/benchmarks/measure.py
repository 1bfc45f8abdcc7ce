"""The half of the command that runs inside the namespace. A failed row does not stop the rest."""

import json
import sys
import time
from pathlib import Path

import msgspec

from tests.benchmarks import report
from tests.benchmarks.bench import Bench
from tests.benchmarks.figures import IncompleteError
from tests.benchmarks.guarding import GUARD_ROWS
from tests.benchmarks.hosts import hosts
from tests.benchmarks.questions import questions
from tests.benchmarks.refusals import refusals
from tests.benchmarks.replay import replay
from tests.benchmarks.rows import CLIENT_ROWS
from tests.benchmarks.setting_up import setting_up
from tests.benchmarks.stores import stores
from tests.benchmarks.sweep import agents, commands, library
from tests.benchmarks.table_shapes import long_tables, table_shapes
from tests.benchmarks.tables import TABLE_ROWS, table_memory

ROWS = CLIENT_ROWS | GUARD_ROWS | TABLE_ROWS | {"hosts": hosts}
_SWEEPS = (
    *(library, questions, commands, setting_up, agents, replay),
    *(table_shapes, long_tables, table_memory, stores, refusals),
)
WIDE = {sweep.__name__.replace("_", "-"): sweep for sweep in _SWEEPS}


def main(names, environments, quick, json_path):
    """1 if a call did not complete. A missed target is a result, and not an error."""
    facts, started = report.machine(environments), time.monotonic()
    results, failures = [], []
    for name in names:
        print(f"{time.monotonic() - started:4.0f} s  {name}", file=sys.stderr)
        try:
            with Bench(environments, quick=quick) as bench:
                for result in (ROWS | WIDE)[name](bench):
                    (failures if isinstance(result, IncompleteError) else results).append(result)
        except IncompleteError as error:
            failures.append(IncompleteError(f"{name}: {error}"))
    facts["Run"] = f"{'quick' if quick else 'full'}, {time.monotonic() - started:.0f} s"
    for table in report.tables(results):
        print(table, end="\n\n")
    for failure in failures:
        print(f"- **Not measured.** {failure}")
    for label, fact in facts.items():
        print(f"- {label}: {fact}")
    if json_path:
        whole = {"results": results, "failures": list(map(str, failures)), "machine": facts}
        Path(json_path).write_bytes(msgspec.json.format(msgspec.json.encode(whole)))
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(**json.loads(sys.argv[1])))
