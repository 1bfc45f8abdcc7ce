"""The manual's examples run, and its links lead somewhere."""

import re
import subprocess
import sys

import pytest

from shell.cli.main import COMMANDS
from tests.support.cli import ROOT
from tests.support.manual import PAGES, name_of, program_of


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [page for page in PAGES if program_of(page)], ids=name_of)
def test_the_python_examples_of_a_page_run_in_order(page):
    # There is no key here, so an example that uses the real effects can send nothing.
    ran = subprocess.run(
        [sys.executable, "-c", program_of(page)], cwd=ROOT, capture_output=True, text=True
    )
    assert (ran.returncode, ran.stderr) == (0, "")


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_every_link_inside_the_project_leads_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#\s]*)(?:#([^)]*))?\)", page.read_text("utf-8"))
    broken = [
        (path, anchor)
        for path, anchor in links
        if not (target := page.parent / path if path else page).exists()
        or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_the_reference_lists_every_command():
    page = (ROOT / "docs/reference/commands.md").read_text("utf-8").partition("## Output")[0]
    cells = " ".join(re.findall(r"^\| (.*?) \| ", page, re.MULTILINE))
    assert set(COMMANDS) - set(re.findall(r"`([a-z]+)[` ]", cells)) == set()
