"""Records to put in a history, and ways to get at the stores as another program would."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from msgspec.structs import replace

from shell.effects import REAL
from shell.testing import Spies

ROOT = Path(__file__).parents[2]
# 2026-01-15 12:00:00 UTC

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs file modes, signals and fork")


def with_real_cache(provider=None):
    return replace(Spies(provider).effects, cache=REAL.cache)


def sql(store, statement, *values):
    with closing(sqlite3.connect(store.path, isolation_level=None)) as connection:
        return connection.execute(statement, values).fetchall()


@contextmanager
def locked(store):
    with closing(sqlite3.connect(store.path, isolation_level=None)) as connection:
        connection.execute("BEGIN EXCLUSIVE")
        yield


def files_in(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def python(script, *arguments, under=()):
    """Starts a process with this test's HOME, and pipes on both sides."""
    return subprocess.Popen(
        [*under, sys.executable, "-c", script, *map(str, arguments)],
        cwd=ROOT,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )


def output_of(script, *arguments, under=()):
    with python(script, *arguments, under=under) as child:
        output, _ = child.communicate(timeout=120)
    assert child.returncode == 0
    return output


def in_namespace(*flags):
    """The words to put before a command, or a skip."""
    words = ["unshare", *flags]
    try:
        subprocess.run([*words, "true"], check=True, capture_output=True)
    except (OSError, subprocess.CalledProcessError):
        pytest.skip("needs Linux namespaces")
    return words


def bound_by_modes():
    """Root ignores file modes, unless it is in a user namespace of its own."""
    return in_namespace("--user") if os.geteuid() == 0 else []
