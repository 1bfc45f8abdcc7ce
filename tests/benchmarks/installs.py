"""Each contender has an environment of its own, on this Python, with compiled bytecode."""

import hashlib
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from tests.support import environments

ROOT = Path(__file__).parents[2]
OURS = "anvil-jev"
PEERS = {
    "typesafe-sdk": "0.7.5",
    "anvil-state": "0.6.16",
    "agent-autoguard": "0.4.0",
    "cmd-guard": "0.1.1",
    "nah": "0.11.0",
    "jev-table": "0.1.1",
    "jev-ultralightspeed": "0.24.0",
}
NPM_PEERS = {"cc-safety-net": "2.4.5"}


def peers():
    from_pypi = {name: environments.environment(f"{name}=={pin}") for name, pin in PEERS.items()}
    return from_pypi | {name: _from_npm(f"{name}@{pin}") for name, pin in NPM_PEERS.items()}


def _from_npm(package):
    """A prefix of its own, whose programs are in bin/ as a virtual environment's are."""
    folder = environments.CACHE / "environments" / package
    if not (folder / "bin").exists():
        options = ["--global", "--prefix", folder, "--ignore-scripts", "--no-audit", "--no-fund"]
        try:
            subprocess.run(["npm", "install", *options, package], check=True, capture_output=True)
        except (OSError, subprocess.CalledProcessError) as error:
            raise environments.UnavailableError(f"npm cannot install {package}: {error}") from None
    return folder


@contextmanager
def ours():
    """The wheel of the source as it is now, installed again whenever its digest changes.

    A second run waits for the first, whose files it would replace and whose figures it would spoil.
    """
    python = hashlib.sha256(repr((sys.version, sys.base_prefix)).encode()).hexdigest()[:16]
    folder = environments.CACHE / "benchmarks" / python
    folder.parent.mkdir(parents=True, exist_ok=True)
    installed = folder / "wheel.sha256"
    with FileLock(f"{folder}.lock"), tempfile.TemporaryDirectory() as built:
        build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", built]
        subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
        wheel = next(Path(built).glob("*.whl"))
        digest = hashlib.sha256(wheel.read_bytes()).hexdigest()
        if not installed.exists() or installed.read_text() != digest:
            installed.unlink(missing_ok=True)
            environments.uv("venv", "--allow-existing", "--python", sys.executable, folder)
            install = ["pip", "install", "--compile-bytecode", f"--reinstall-package={OURS}"]
            environments.uv(*install, "--python", folder, f"{wheel}[agents]")
            installed.write_text(digest)
        yield folder
