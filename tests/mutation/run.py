"""Runs the tests against each mutant. It fails unless the survivors are those in equivalent.toml.

    uv run --no-project --with mutmut==3.10.0 python -m tests.mutation.run [FILE]...

A mutant exists only in the memory of a forked process: no source file is written.
"""

import argparse
import gc
import io
import os
import re
import shlex
import signal
import sys
import tempfile
import tomllib
from collections import Counter
from contextlib import redirect_stdout
from importlib import import_module
from importlib.machinery import SourceFileLoader
from importlib.util import spec_from_file_location
from pathlib import Path

import pytest

from tests.mutation import examples
from tests.mutation.mutants import mutants_of

ROOT = Path(__file__).parents[2]
SECONDS = 60

_GATES = "property_tests/test_gates.py::test_each_mode_waives_only_its_own_gates"
_GUARD_TESTS = ["tests/core/guards/test_decision.py", "tests/shell/api/guards/test_thresholds.py"]
_SETTINGS_TESTS = ["tests/core/guards/test_settings.py", *_GUARD_TESTS]
_RULE_TESTS = [f"tests/core/commands/test_{name}.py" for name in ("rules", "places", "unparsed")]
# All but the tables of each program's harmless flags, which a test could only repeat.
_READING = [
    *("_ANY_FLAGS", "_COUNTERS", "_RISKY_FLAGS", "_FIND", "_FIND_VALUED", "_SED_ADDRESS", "_SED"),
    *("_EVALUATES", "_VERSIONED", "only_reads", "_only_reads", "_is_allowed", "_wraps_plainly"),
    *("_has_only", "_git_only_reads", "_find_only_reads"),
]
_GUARD_TABLES = {
    "tool_guard": ["LEVELS", "_HAZARDS"],
    "reply_review": ["ReplyReviewSettings"],
    "injection_screen": ["InjectionScreenSettings", "LEVELS"],
    "prose_check": ["ProseCheckSettings", "_SkillName", "MOST_DENIALS"],
    "completion_check": ["CompletionCheckSettings", "_SHORTFALLS"],
}
# For each file: the definitions to change, or None for all, and the tests, likeliest first.
SCOPE = {
    "core/gate/policy.py": (None, ["tests/core/gate/test_policy.py", _GATES]),
    "core/gate/freshness.py": (None, ["tests/core/gate/test_policy.py"]),
    "core/protocol/response.py": (
        None,
        [
            "tests/core/protocol/test_response_reasons.py",
            "tests/core/protocol/test_response.py",
            "tests/shell/api/test_provider_replies.py",
        ],
    ),
    "core/guards/decision.py": (None, ["tests/core/guards/test_decision.py"]),
    "core/guards/failures.py": (None, ["tests/core/guards/test_decision.py"]),
    "core/guards/findings.py": (["STRICTNESS", "stops"], _GUARD_TESTS),
    "core/guards/guard.py": (
        ["Level", "Threshold", "RequestBytes", "_ToolPattern", "ToolPatterns", "GuardSettings"],
        _SETTINGS_TESTS,
    ),
    "core/guards/tool_calls.py": (["ToolGuardSettings"], _SETTINGS_TESTS),
    "core/commands/reading_only.py": (_READING, ["tests/core/commands/test_reading_only.py"]),
    **{
        f"core/commands/rules/{path.name}": (None, _RULE_TESTS)
        for path in sorted((ROOT / "core/commands/rules").glob("[!_]*.py"))
    },
    **{
        f"core/guards/{name}.py": (
            [*tables, "_judge", "GUARD"],
            _SETTINGS_TESTS,
        )
        for name, tables in _GUARD_TABLES.items()
    },
}
_PYTEST = shlex.split("-x --tb=no --assert=plain -q -p no:cacheprovider -s -k 'not recorded'")
_OURS = r"(core|shell|tests|property_tests)(\..*)?"


class _Mutated(SourceFileLoader):
    """A finder too, because a package may import the module while the module imports it."""

    def __init__(self, name, path, source):
        super().__init__(name, str(ROOT / path))
        self.source = source

    def find_spec(self, name, *_):
        return spec_from_file_location(name, self.path, loader=self) if name == self.name else None

    def get_code(self, _name):
        return compile(self.source, self.path, "exec")


def _load(path, source):
    """Import `source` in place of the module at `path`."""
    name = path.removesuffix(".py").replace("/", ".")
    sys.meta_path.insert(0, _Mutated(name, path, source))
    import_module(name)


def _forget(modules):
    for name in [name for name in sys.modules if re.fullmatch(modules, name)]:
        del sys.modules[name]
    gc.freeze()


def _trial(path, source, scratch):
    try:
        _load(path, source)
    except Exception:
        return "unloadable"
    pure = [tests for tests in SCOPE[path][1] if tests.startswith("tests/core/")]
    signal.setitimer(signal.ITIMER_PROF, examples.CPU_SECONDS)
    if not examples.all_pass(pure):
        return "killed"
    signal.setitimer(signal.ITIMER_PROF, 0)
    for tests in (each for each in SCOPE[path][1] if each not in pure):
        if pytest.main([tests, *_PYTEST, f"--basetemp={scratch}/tests"]) != pytest.ExitCode.OK:
            return "killed"
    return "survived"


def fate_of(path, source):
    fates = ("unloadable", "killed", "survived")
    with tempfile.TemporaryDirectory() as scratch:
        if child := os.fork():
            code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
            if code == -signal.SIGPROF:
                return "endless"
            if code not in range(len(fates)):
                raise SystemExit(f"a trial of {path} hung or crashed, with status {code}")
            return fates[code]
        code = len(fates)
        try:
            signal.alarm(SECONDS)
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            code = fates.index(_trial(path, source, scratch))
        finally:
            os._exit(code)


def prepare():
    os.chdir(ROOT)
    # Every trial imports the product afresh.
    sys.dont_write_bytecode = False
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    # One run here loads every library for the trials.
    with redirect_stdout(io.StringIO()):
        pytest.main([*_GUARD_TESTS, *_PYTEST])


def _check(path, equivalent):
    """The tally for one file, and what is wrong with it."""
    source = Path(path).read_text("utf-8")
    _forget(_OURS)
    if path.startswith("core/commands/"):
        examples.all_pass(SCOPE[path][1])
        _forget(examples.RELOADED)
    if fate_of(path, source) != "survived":
        raise SystemExit(f"the tests of {path} fail with no mutant")
    tally, survivors = Counter(), []
    for mutant in mutants_of(path, source, SCOPE[path][0]):
        fate = "wording" if mutant.is_wording else fate_of(path, mutant.source)
        if fate == "survived":
            survivors.append(mutant.name)
            fate = "equivalent" if mutant.name in equivalent else fate
        tally[fate] += 1
    faults = [f"survived: {name}" for name in survivors if name not in equivalent]
    faults += [f"listed, but no survivor: {name}" for name in equivalent if name not in survivors]
    return tally, faults


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("files", nargs="*", metavar="FILE", help="by default, all in scope")
    paths = parser.parse_args().files or list(SCOPE)
    if unknown := set(paths) - set(SCOPE):
        parser.error(f"not in scope: {', '.join(unknown)}")
    groups = tomllib.loads(Path(__file__).with_name("equivalent.toml").read_text("utf-8"))
    prepare()
    total, failed = Counter(), False
    for path in paths:
        listed = [name for group in groups.get(path, ()) for name in group["mutants"]]
        tally, faults = _check(path, listed)
        print(f"{path}: {dict(sorted(tally.items()))}", *faults, sep="\n  ", flush=True)
        total += tally
        failed |= bool(faults)
    print(f"{total.total()} mutants: {dict(sorted(total.items()))}")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
