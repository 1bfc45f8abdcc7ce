import json
import unicodedata
from pathlib import Path

import pytest

from core.prd.extraction import extract

SECTION = "## Acceptance criteria\n\n"
GWT = "Given a draft When I save Then it is kept"
LINES = "Given a draft\nWhen I save\nThen it is kept\n"
BOLD = "**Given** a draft\n**When** I save\n**Then** it is kept\n"
BULLETS = "- **GIVEN** a\n- **WHEN** b\n- **THEN** c\n"


def texts(markdown, *named):
    return [criterion.text for criterion, _ in extract(markdown, named).unwrap().criteria]


def gaps(markdown):
    return [(gap.kind, gap.title or gap.line) for gap in extract(markdown).unwrap().gaps]


CASES = {
    "ids": (
        "## Export\nIntro.\nAC1: One.\nAC2: It\nwraps.\n\nNo.",
        ["AC1: One.", "AC2: It wraps."],
    ),
    "ids as bullets": ("- **AC-1.2:** One.\n- No.\n- [AC3] Two.", ["AC-1.2: One.", "[AC3] Two."]),
    "an id as a heading": ("### AC1: Save\nOne.\n### Design\nNo.", ["AC1: Save One."]),
    "an id over steps": (f"**AC1: Save**\n{LINES}", [f"AC1: Save {GWT}"]),
    "done when": ("**Done when:**\n- One.\n\n## Done when\n- Two.", ["One.", "Two."]),
    "done when, as a sentence": ("This story is done when:\n- One.", ["One."]),
    "acceptance": ("## 5. Acceptance\n- One.\n## T\n- **Acceptance**: Two.", ["One.", "Two."]),
    "lines": (f"## Notes\nNo.\n\n{LINES}\n{BOLD}\nNo.", [GWT, GWT]),
    "a sentence": ("- No.\n- Given a, when b, then c.\n- No.", ["Given a, when b, then c."]),
    "a named sentence": ("**Sad:** Given a, when b, then c.", ["Sad: Given a, when b, then c."]),
    "bullets": (BULLETS * 2, ["GIVEN a WHEN b THEN c"] * 2),
    "steps in an item": (f"1. {BOLD.replace('**W', '   **W')}", [GWT]),
    "in an aside": (f"{SECTION}- One.\n### Notes\n- No.\n\n{LINES}", ["One.", GWT]),
    "a step with parts": (
        "#### Scenario: x\n- **WHEN** a\n- **THEN** show:\n  - b\n  - c\n- **AND** d\n\nNo.",
        ["Scenario: x WHEN a THEN show: b c AND d"],
    ),
    "parts beside a step": (
        "Acceptance:\n\n**Given** a\n**When** b\n**Then** I see:\n- c\n- d\n\n**And** e",
        ["Given a When b Then I see: c d And e"],
    ),
    "two rounds in a scenario": (
        "#### Scenario: x\n- WHEN a\n- THEN b\n- WHEN c\n- THEN d",
        ["Scenario: x WHEN a THEN b WHEN c THEN d"],
    ),
    "two scenarios under a title": (f"### Scenario 1\n1. {GWT}\n2. {GWT}", [GWT, GWT]),
    "a table of steps": ("| When | Then |\n|-|-|\n| a | b |", ["When: a; Then: b"]),
    "a feature": (
        "```gherkin\n@tag\nFeature: No\n  As a user\n  Background:\n    Given no\n\n"
        "  # No.\n  Scenario Outline: x\n    When <a>\n\n    Then b\n    Examples:\n    | a |\n"
        f"  Scenario: y\n{LINES}```",
        ["Scenario Outline: x When <a> Then b Examples: | a |", f"Scenario: y {GWT}"],
    ),
    "untitled in a fence": (f"{SECTION}~~~text\n{LINES}{LINES}\n{LINES}~~~", [GWT] * 3),
    "a fence beside a list": (f"{SECTION}- One.\n\n```\n{LINES}```\n- Two.", ["One.", GWT, "Two."]),
    "a fence under its title": (f"### Scenario: x\n```gherkin\n{LINES}```", [f"Scenario: x {GWT}"]),
    "Spanish": ("```\nDado a\nCuando b\nEntonces c\nY d\n```", ["Dado a Cuando b Entonces c Y d"]),
    "Chinese": ("#### 场景：x\n- **当** a\n- **那么** b", ["场景：x 当 a 那么 b"]),
    "unknown keywords": (
        "```gherkin\nOletetaan a\nKun b\nNiin c\n```",
        ["Oletetaan a Kun b Niin c"],
    ),
    "EARS under any title": (
        "#### Meini prawf\n1. WHEN a, THE App SHALL b\n2. Mae c.\n#### Nodiadau\n1. No.",
        ["WHEN a, THE App SHALL b", "Mae c."],
    ),
    "EARS in unknown words": (
        "### Gofyniad 1\n**Stori:** No.\n#### Meini prawf\n1. PAN a YNA b\n2. Mae c.",
        ["PAN a YNA b", "Mae c."],
    ),
    "free titles in a fence": (f"```\nOne\n{LINES}\nTwo\n{LINES}```", [f"One {GWT}", f"Two {GWT}"]),
    "a doc string": (f'```gherkin\n{LINES}"""\nGiven x\n"""\n```', [f'{GWT} "Given x"']),
    "an id over two": (f"### AC1\n- {GWT}\n- {GWT}", [f"AC1 {GWT}"] * 2),
    "a table with ids": ("| ID | Criterion |\n|-|-|\n| AC-1 | One. |", ["One."]),
    "no keywords": ("### Requirement: x\n#### Scenario: y\n- a\n- b", ["Scenario: y a b"]),
    "a wrapped item in another": (f"{SECTION}- Uno.\nCuando a.", ["Uno. Cuando a."]),
    "a rule, not a label": (
        f"An order is done when:\n- No.\n{SECTION}- The upload is complete when:\n  - it is kept",
        ["The upload is complete when: it is kept"],
    ),
    "prose in another language": (f"{SECTION}Cuando a, b.\n\nOtro.", ["Cuando a, b.", "Otro."]),
}


@pytest.mark.parametrize(("document", "expected"), CASES.values(), ids=CASES)
def test_criteria_are_told_by_their_form(document, expected):
    assert texts(document) == expected


@pytest.mark.parametrize(
    "document",
    [
        "When we started it was slow.\n\nThen we fixed it.",
        "Given the budget, we will do one and then the other.",
        "When it rains, then we stay in.",
        "Write them as Given/When/Then, or with Given, When and Then.",
        "1. **Given** [state], **When** [action], **Then** [outcome]",
        "```\nCASE\nWHEN a THEN b\nEND\n```\n```sql\nWHEN a\nTHEN b\n```",
        f"```markdown\n{LINES}```",
        "## Risk acceptance\n- One.\n\nAcceptance rate: 30%",
        "| AC | Test |\n|-|-|\n| AC1 | test_save |",
        "AC1 and AC2 are hard.\n\n- AC 220 V",
        "# S\n## Dev Agent Record\n### Done\n- AC1: passed\n## Tasks / Subtasks\n- AC2: code it",
        f"# S\n## Out of scope\n{LINES}",
        f"## REMOVED Requirements\n### Requirement: x\n#### Scenario: y\n{BULLETS}",
        "### Scenario: a lost phone\nAnn is on a train.",
        "- **FR-001**: System MUST save.\n\nThe kettle SHALL stop.",
    ],
)
def test_what_only_resembles_a_criterion(document):
    assert texts(document) == []


@pytest.mark.parametrize("form", ["NFC", "NFD"])
@pytest.mark.parametrize(
    "title",
    [
        *("Tiêu Chí Chấp Nhận", "Tiêu chí nghiệm thu", "Kryteria akceptacji", "Kabul Kriterleri"),
        *("Kriteria Penerimaan", "เกณฑ์การยอมรับ", "स्वीकृति मानदंड", "ஏற்பு அளவுகோல்கள்", "수용 기준"),
        *("Критерії прийняття", "Критерии за приемане", "Κριτήρια Αποδοχής", "קריטריוני קבלה"),
        *("Acceptanskriterier", "Akseptansekriterier", "Acceptkriterier", "Hyväksymiskriteerit"),
        *("Akceptační kritéria", "Akceptačné kritériá", "Elfogadási kritériumok", "معیارهای پذیرش"),
        *("Criterii de acceptare", "Kriteriji prihvaćanja", "Criteris d'acceptació", "驗收條件"),
        *("KABUL KRİTERLERİ", "Критерії приймання", "Критерии принятия", "受入基準"),
    ],
)
def test_the_usual_title_in_other_languages(title, form):
    title = unicodedata.normalize(form, title)
    assert texts(f"#### {title}\n1. One.\n# X\n**{title}:**\n- Two.") == ["One.", "Two."]


def test_any_other_heading_or_label_can_be_named():
    document = "## 3. Prüfung (MVP)\n- One.\n## X\n- No.\n\n**Notes:** Two."
    assert texts(document, "PRÜFUNG", "Notes") == ["One.", "Two."]
    assert "no heading or label" in extract(document, ["Prufung"]).failure().detail


@pytest.mark.parametrize(
    ("document", "expected"),
    [
        ("## Story 1\nAC1: One.\n## Story 2\nNone.", [("story", "Story 2")]),
        ("## Krav 1\nAC1: One.\n## Krav 2\n### Prov", [("story", "Krav 2"), ("section", "Prov")]),
        ("## Pay\nAs a buyer I want to pay.", [("story", "Pay")]),
        ("**US-1: Pay**\n\nAC1: One.\n\n**US-2: Ship**", [("story", "US-2: Ship")]),
        (f"{SECTION}TBD", [("section", "Acceptance criteria")]),
        ("## Definition of Done\n- One.", [("section", "Definition of Done")]),
        ("**Success criteria:**\n- One.", [("section", "Success criteria")]),
        (f"{SECTION}- One.\n\nIt is also fast.", [("paragraph", 5)]),
        (f"# Story 1.1\n## Story\nAs a user I want it.\n{SECTION}- One.\n## Dev Notes", []),
        ("# S\n## QA results\n- AC1: met\n- AC2: met", [("section", "QA results")]),
        (f"## Out of scope\n{BULLETS}", [("section", "Out of scope")]),
        (f"1. {GWT}\n2. It is fast.", [("paragraph", 2)]),
        (f"{SECTION}### Pay\n- One.\n### Ship\nTBD\n### Notes", [("section", "Ship")]),
        (f"## Story 1\n{SECTION}- One.", []),
    ],
)
def test_what_gave_nothing_is_named(document, expected):
    assert gaps(document) == expected


def test_the_shared_failing_inputs():
    path = Path(__file__).parents[4] / "shared/data/faults/cases.jsonl"
    if not path.exists():
        pytest.skip("../shared is absent")
    cases = [case for case in map(json.loads, path.read_bytes().splitlines()) if "prd" in case]
    assert cases
    for case in cases:
        found = texts(case["prd"])
        assert len(found) == case["want"]
        assert all(text in "\n".join(found) for text in case["has"])
