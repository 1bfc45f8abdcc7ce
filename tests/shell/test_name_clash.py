import subprocess
import sys

import pytest


def run_beside(folder, own_file, program):
    (folder / own_file).parent.mkdir(exist_ok=True)
    (folder / own_file).write_text('__version__ = "0.1.0"\n')
    (folder / "program.py").write_text(program)
    return subprocess.run([sys.executable, folder / "program.py"], capture_output=True, text=True)


@pytest.mark.parametrize("own_file", ["core.py", "core/__init__.py"])
@pytest.mark.parametrize(
    "program", ["import shell; shell.run", "import core; from shell.testing import Spies"]
)
def test_a_programs_own_core_is_named_with_the_way_round_it(tmp_path, own_file, program):
    error = run_beside(tmp_path, own_file, program).stderr.splitlines()[-1]
    assert error.startswith("ImportError: ")
    assert str(tmp_path / own_file) in error
    assert "`anvil-jev bridge`" in error


def test_a_folder_that_is_no_package_is_no_clash(tmp_path):
    ran = run_beside(tmp_path, "core/notes.txt", "import shell; shell.run")
    assert (ran.returncode, ran.stderr) == (0, "")
