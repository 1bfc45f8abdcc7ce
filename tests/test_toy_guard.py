"""Adding a guard takes its file and one line in the catalog. This does both, to a copy of core."""

import shutil
import subprocess
import sys

from tests.support.cli import ROOT


def test_a_new_guard_works_everywhere_with_no_other_edit(tmp_path):
    core = shutil.copytree(ROOT / "core", tmp_path / "core")
    shutil.copy(ROOT / "tests/support/toy_guard.py", core / "guards")
    catalog, opening = core / "catalog.py", "\nGuardName = Literal[\n"
    catalog.write_text(
        catalog.read_text("utf-8").replace(opening, f'{opening}"toy_guard",\n'), "utf-8"
    )

    # Importing the copy first keeps the original from being found.
    script = "import sys, core, pytest; sys.exit(pytest.main(sys.argv[1:]))"
    checks = ROOT / "tests/support/toy_guard_checks.py"
    ran = subprocess.run(
        [sys.executable, "-c", script, checks, f"--basetemp={tmp_path / 'checks'}"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert ran.returncode == 0, ran.stdout + ran.stderr
