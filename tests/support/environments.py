"""Virtual environments that hold other packages, built once and kept under .cache/.

venv = environment_or_skip("anvil-serving==2.0.2")
subprocess.run([venv / "bin" / "python", ...])
"""

import hashlib
import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest
from filelock import FileLock
from uv import find_uv_bin

_ROOT = Path(__file__).parents[2]
# Resolved, since an environment's scripts name its path, and checkouts may share it by a link.
CACHE = (_ROOT / ".cache").resolve()


class UnavailableError(RuntimeError):
    """uv could not do it, most often because no package index can be reached."""


def uv(*words):
    """Run uv with a download cache that outlives a test's temporary home."""
    done = subprocess.run(
        [find_uv_bin(), "--quiet", *map(str, words)],
        env={"UV_CACHE_DIR": str(CACHE / "uv"), **os.environ},
        capture_output=True,
        text=True,
        timeout=600,
    )
    if done.returncode:
        raise UnavailableError(f"uv {words[0]} failed: {done.stderr.strip()[-500:]}")


def build(folder, *requirements):
    """A new environment in `folder`, on the Python that runs the tests."""
    uv("venv", "--python", sys.executable, folder)
    uv("pip", "install", "--compile-bytecode", "--python", folder, *requirements)
    return folder


def environment(*requirements):
    """The folder of an environment with these pinned packages. Do not change what is in it."""
    identity = repr((sorted(requirements), sys.version, sys.base_prefix, str(CACHE)))
    folder = CACHE / "environments" / hashlib.sha256(identity.encode()).hexdigest()[:16]
    folder.parent.mkdir(parents=True, exist_ok=True)
    finished = folder / "requirements.txt"
    with FileLock(f"{folder}.lock"):
        if not finished.exists():
            shutil.rmtree(folder, ignore_errors=True)
            build(folder, *requirements)
            finished.write_text("\n".join(requirements))
    return folder


def environment_or_skip(*requirements):
    try:
        return environment(*requirements)
    except UnavailableError as error:
        pytest.skip(f"cannot install {', '.join(requirements)}: {error}")


@cache
def anvil_beside_us(folder):
    """The programs of a new environment in `folder` that holds Anvil and this checkout."""
    try:
        return build(folder / "anvil", "anvil-state==0.6.16", _ROOT) / "bin"
    except UnavailableError as error:
        if "No solution found" in str(error) and "registry" not in str(error):
            raise
        pytest.skip(f"cannot install Anvil: {error}")
