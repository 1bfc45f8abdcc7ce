"""Each file holds the Python examples of one page of 0.1.0's docs. Never edit them."""

import subprocess
import sys

import pytest

from tests.support.cli import ROOT

EXAMPLES = sorted((ROOT / "tests/data/released-0.1.0/examples").iterdir())


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.stem)
def test_the_examples_of_a_released_page_run_unchanged(example):
    # There is no key here, so an example that uses the real effects can send nothing.
    ran = subprocess.run(
        [sys.executable, "-c", example.read_text("utf-8")], cwd=ROOT, capture_output=True, text=True
    )
    assert (ran.returncode, ran.stderr) == (0, "")
