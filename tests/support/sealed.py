"""Runs unmodified programs where the only network is loopback and the API is the stand-in.

    python -m tests.support.sealed [--trust BUNDLE]... COMMAND [ARG]...

    with Sealed() as sealed:                  # or the `sealed` fixture, which skips if it must
        sealed.behave(think_ms=100)           # the fields of standin.Behaviour, as JSON values
        sealed.run(["anvil-jev", "bridge"], input=...)
        sealed.requests

A command gets a fresh HOME, a dummy key and almost none of this process's environment. The
system's CA bundle trusts the stand-in, inside only; `trust` does the same for a client's own
bundle, such as certifi's. Inside, `Controls()` steers the stand-in, which has its own process.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from functools import cache
from pathlib import Path

import msgspec

from tests.support.standin import DUMMY_KEY, HOST, Behaviour, Request, StandIn, authority

_ROOT = Path(__file__).parents[2]
_SYSTEM_BUNDLE = Path("/etc/ssl/certs/ca-certificates.crt")
_UNSHARE = ["unshare", "--net", "--mount"]
_INHERITED = ("PATH", "LANG", "LC_ALL", "TERM", "TZ", "TMPDIR")
_BUNDLE_VARIABLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")


@cache
def why_unavailable():
    """A reason to skip, or None."""
    if sys.platform != "linux":
        return "sealing needs Linux namespaces"
    if missing := [
        tool for tool in ("unshare", "nsenter", "ip", "mount") if not shutil.which(tool)
    ]:
        return f"sealing needs {', '.join(missing)}"
    if not _SYSTEM_BUNDLE.exists():
        return f"sealing needs {_SYSTEM_BUNDLE}"
    if subprocess.run([*_UNSHARE, "true"], capture_output=True).returncode:
        return "sealing needs the right to make network and mount namespaces"
    return None


class Controls:
    """Steers and watches the stand-in through its folder, which inside is $STANDIN."""

    def __init__(self, folder=None):
        self.folder = Path(folder or os.environ["STANDIN"])

    def behave(self, **fields):
        """Replace the behaviour, from the next request on."""
        draft = self.folder / "behaviour.draft"
        draft.write_bytes(msgspec.json.encode(Behaviour(**fields)))
        draft.replace(self.folder / "behaviour.json")

    @property
    def requests(self):
        *lines, _unfinished = (self.folder / "requests.jsonl").read_bytes().split(b"\n")
        return [msgspec.json.decode(line, type=Request) for line in lines]

    def reset(self):
        self.behave()
        (self.folder / "requests.jsonl").write_bytes(b"")


class Sealed(Controls):
    """A context manager. Commands share its namespace, stand-in, `home` and `env`."""

    def __init__(self, trust=()):
        if reason := why_unavailable():
            raise RuntimeError(reason)
        super().__init__(tempfile.mkdtemp(prefix="sealed-"))
        self._trust = [os.path.abspath(bundle) for bundle in trust]
        self.reset()

    def reset(self):
        """Start afresh: default behaviour, no requests, a new HOME."""
        super().reset()
        self.home = Path(tempfile.mkdtemp(prefix="home-", dir=self.folder))
        self.env = {
            **{name: os.environ[name] for name in _INHERITED if name in os.environ},
            **dict.fromkeys(_BUNDLE_VARIABLES, str(self.folder / "bundle.pem")),
            "NODE_EXTRA_CA_CERTS": str(self.folder / "ca.pem"),
            "HOME": str(self.home),
            "STANDIN": str(self.folder),
            "TYPESAFE_API_KEY": DUMMY_KEY,
        }

    def __enter__(self):
        serve = "import sys, tests.support.sealed as s; s._serve(*sys.argv[1:])"
        self._server = subprocess.Popen(
            [*_UNSHARE, sys.executable, "-c", serve, self.folder, *self._trust],
            cwd=_ROOT,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        if self._server.stdout.readline() != b"ready\n":
            self.__exit__()
            raise RuntimeError("the sealed stand-in did not start")
        return self

    def __exit__(self, *_):
        self._server.communicate()
        shutil.rmtree(self.folder)

    def command(self, argv, cwd=None):
        """`argv`, made to run inside. Start it with `env=self.env`."""
        enter = ["nsenter", f"--target={self._server.pid}", "--net", "--mount"]
        return [*enter, "env", f"--chdir={os.path.abspath(cwd or '.')}", *map(str, argv)]

    def popen(self, argv, *, cwd=None, env=None, **options):
        """As `subprocess.Popen`. `env` adds to the sealed environment."""
        return subprocess.Popen(self.command(argv, cwd), env=self.env | (env or {}), **options)

    def run(self, argv, *, cwd=None, env=None, **options):
        """As `subprocess.run`, capturing text by default. `env` adds to the sealed environment."""
        options = {"capture_output": True, "text": True, "timeout": 120} | options
        return subprocess.run(self.command(argv, cwd), env=self.env | (env or {}), **options)


class _FolderStandIn(StandIn):
    def __init__(self, folder):
        super().__init__(port=443)
        self._folder = folder
        self._log_lock = threading.Lock()

    def behaviour(self):
        return msgspec.json.decode((self._folder / "behaviour.json").read_bytes(), type=Behaviour)

    def record(self, request):
        with self._log_lock, (self._folder / "requests.jsonl").open("ab") as log:
            log.write(msgspec.json.encode(request) + b"\n")


def _serve(folder, *trust):
    """Furnish the new namespaces, then serve until standard input closes."""
    if os.readlink("/proc/self/ns/mnt") == os.readlink(f"/proc/{os.getppid()}/ns/mnt"):
        raise SystemExit("refusing to mount over files outside a new namespace")
    folder = Path(folder)
    certificate = authority().cert_pem.bytes()
    (folder / "ca.pem").write_bytes(certificate)
    # A full-size bundle, so that loading it costs what it costs a user.
    (folder / "bundle.pem").write_bytes(_SYSTEM_BUNDLE.read_bytes() + certificate)
    (folder / "hosts").write_text(f"127.0.0.1 localhost {HOST}\n")
    (folder / "resolv.conf").write_text("")
    covers = {"/etc/hosts": "hosts", "/etc/resolv.conf": "resolv.conf"}
    covers |= dict.fromkeys([_SYSTEM_BUNDLE, *trust], "bundle.pem")
    for target, name in covers.items():
        subprocess.run(["mount", "--bind", folder / name, target], check=True)
    # Codex's daemon keeps its sockets here, whatever its home. Those of the machine stay apart.
    sockets = Path(f"/tmp/codex-daemon-{os.getuid()}")
    sockets.mkdir(mode=0o700, exist_ok=True)
    subprocess.run(["mount", "-t", "tmpfs", "-o", "mode=700", "tmpfs", sockets], check=True)
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    with _FolderStandIn(folder):
        print("ready", flush=True)
        sys.stdin.read()


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--trust", action="append", default=[], metavar="BUNDLE")
    parser.add_argument("command", nargs=argparse.PARSER)
    arguments = parser.parse_args()
    if reason := why_unavailable():
        return reason
    with Sealed(arguments.trust) as sealed:
        return sealed.popen(arguments.command).wait()


if __name__ == "__main__":
    sys.exit(main())
