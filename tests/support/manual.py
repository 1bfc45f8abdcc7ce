"""The manual's pages, and the Python in them."""

import re

from tests.support.cli import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *(ROOT / "docs").rglob("*.md")])
# An example for one of these stands alone, and runs in an environment that has it.
_FRAMEWORK = re.compile(r"^from (agents|fastapi|pydantic_ai) import", re.MULTILINE)


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def _examples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


def program_of(page):
    """The examples of a page that need no framework, in order."""
    return "\n".join(each for each in _examples(page) if not _FRAMEWORK.search(each))


def framework_examples():
    """By the framework's import name, of which each has one."""
    examples = (each for page in PAGES for each in _examples(page))
    found = [(match[1], each) for each in examples if (match := _FRAMEWORK.search(each))]
    assert len(dict(found)) == len(found)
    return dict(found)
