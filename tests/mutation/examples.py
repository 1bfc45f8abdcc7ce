"""Runs the tests of `core` without pytest, whose start-up would be most of each trial.

They are tables of examples, and need no fixtures.
"""

from functools import partial
from importlib import import_module
from itertools import product
from multiprocessing import RawValue

import pytest

# The modules that hold a rule or a name imported from one. The rest are loaded only once.
RELOADED = (
    r"core\.commands(\.(rules.*|reading_only|patterns|facts))?"
    r"|tests\.(support\.machines|core\..*)"
)
# Many times what all the examples need. A mutant that takes longer never ends.
CPU_SECONDS = 5
# Shared with every trial, since the next mutant most often fails near where the last one did.
_last_failure = RawValue("i")


def _arguments(mark):
    names, rows = mark.args
    if isinstance(names, str):
        return [{names: row} for row in rows]
    return [dict(zip(names, row, strict=True)) for row in rows]


def _cases(file):
    module = import_module(file.removesuffix(".py").replace("/", "."))
    for name, test in vars(module).items():
        if name.startswith("test_"):
            for rows in product(*map(_arguments, getattr(test, "pytestmark", ()))):
                yield partial(test, **{key: value for row in rows for key, value in row.items()})


def all_pass(files):
    at = last = _last_failure.value
    try:
        cases = [case for file in files for case in _cases(file)]
        for at in sorted(range(len(cases)), key=lambda each: abs(each - last)):
            cases[at]()
    except (Exception, pytest.fail.Exception):
        _last_failure.value = at
        return False
    return True
