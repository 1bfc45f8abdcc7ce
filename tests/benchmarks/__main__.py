"""Times anvil-jev beside its peers, against a stand-in for the API. Needs Linux namespaces."""

import argparse
import json
import os
import sys

from tests.benchmarks import installs
from tests.benchmarks.measure import ROWS, WIDE
from tests.support.environments import UnavailableError
from tests.support.sealed import Sealed, why_unavailable


def main():
    parser = argparse.ArgumentParser("python -m tests.benchmarks", description=__doc__)
    parser.add_argument(
        "rows",
        nargs="*",
        metavar="ROW",
        help=f"by default all of: {', '.join(ROWS)}. Or wide, which is all of: {', '.join(WIDE)}",
    )
    parser.add_argument("--quick", action="store_true", help="too few rounds for figures to quote")
    parser.add_argument("--json", type=os.path.abspath, metavar="FILE", help="also write JSON here")
    arguments = parser.parse_intermixed_args()
    names = [name for row in arguments.rows or ROWS for name in (WIDE if row == "wide" else [row])]
    if unknown := [name for name in names if name not in ROWS | WIDE]:
        parser.error(f"no such row: {', '.join(unknown)}")
    if arguments.json and not os.access(os.path.dirname(arguments.json), os.W_OK):
        parser.error(f"cannot write {arguments.json}")
    if reason := why_unavailable():
        return reason

    try:
        peers = installs.peers() if ROWS.keys() & names else {}
        with installs.ours() as ours:
            return _measure(names, {installs.OURS: ours, **peers}, arguments)
    except UnavailableError as error:
        return str(error)


def _measure(names, environments, arguments):
    order = {
        "names": names,
        "environments": {name: str(folder) for name, folder in environments.items()},
        "quick": arguments.quick,
        "json_path": arguments.json,
    }
    bundles = [
        bundle
        for folder in environments.values()
        for bundle in folder.glob("lib/*/site-packages/certifi/cacert.pem")
    ]
    with Sealed(bundles) as sealed:
        argv = [sys.executable, "-m", "tests.benchmarks.measure", json.dumps(order)]
        return sealed.popen(argv, cwd=installs.ROOT).wait()


if __name__ == "__main__":
    sys.exit(main())
