import pytest

from core.prd.extraction import extract

A, B, C = "It saves.", "It loads.", "It quits."
LIST = f"- {A}\n- {B}\n"
SECTION = "## Acceptance criteria\n\n"


def texts(markdown):
    return [criterion.text for criterion, _ in extract(markdown).unwrap().criteria]


@pytest.mark.parametrize("gap", ["\n", "\n\n"], ids=["tight", "loose"])
@pytest.mark.parametrize("title", ["## Acceptance criteria", "Acceptance criteria:"])
@pytest.mark.parametrize(
    "bullet",
    [
        *("- ", "* ", "+ ", "1. ", "1) ", "(1) ", "a) ", "a. ", "(iv) ", "1.1. ", "1、", "① "),
        *("• ", "•", "  • ", "\t•\t", "•\xa0", "◦ ", "▪ ", "– ", "— ", "o\t", "\uf0b7 ", "・"),
        *("- [ ] ", "* [x] ", "1. [X] ", "[ ] ", "☐ ", "✅ ", "- ☐ ", "> - ", "      - "),
    ],
)
def test_any_bullet(title, bullet, gap):
    assert texts(f"{title}{gap}{bullet}{A}{gap}{bullet}{B}\n\n## Risks\n- Private.") == [A, B]


@pytest.mark.parametrize(
    "title",
    [
        *("# Acceptance Criteria", "###### ACCEPTANCE CRITERIA", "## acceptance criteria ##"),
        *("Acceptance criteria\n===", "Acceptance criteria\n---", "##Acceptance criteria"),
        *(
            "## 3. Acceptance criteria",
            "## 4.2.1 Acceptance Criteria:",
            "## IV. Acceptance criteria",
        ),
        *(
            "## ✅ Acceptance criteria",
            "## Acceptance criteria 🎯",
            "## :dart: Acceptance criteria",
        ),
        *("## **Acceptance criteria**", "## Acceptance criteria (MVP)", "## Acceptance-Criteria"),
        *("## Section 4: Acceptance criteria", "## Acceptance criteria for export", "## ACs"),
        *("## Story 12 - Acceptance criteria", "## Functional acceptance criteria", "AC:"),
        *("## Acceptance criteria {#done}", "## Acceptance Criteria / Definition of Done"),
        *("**Acceptance criteria:**", "**Acceptance criteria**:", "**Acceptance Criteria**"),
        *("_Acceptance criteria:_", "Acceptance Criteria", "The acceptance criteria are:"),
        *(
            "<summary>Acceptance criteria</summary>",
            "4. Acceptance criteria",
            "- Acceptance criteria:",
        ),
        *("## Критерии приёмки", "## 三、验收标准", "受け入れ基準：", "## Critères d’acceptation"),
    ],
)
def test_any_title(title):
    assert texts(f"## Goals\n\nPrivate.\n\n{title}\n{LIST}\n# Risks\n\n- Private.") == [A, B]


@pytest.mark.parametrize(
    "document",
    [
        f"## Goals\n{LIST}",
        f"## Success metrics\n{LIST}",
        f"## How to write acceptance criteria\n{LIST}",
        f"## Writing acceptance criteria\n{LIST}",
        f"## Non-acceptance criteria\n{LIST}",
        f"# PRD: Acceptance criteria linter\n## Goals\n{LIST}",
        f"We have yet to agree on the acceptance criteria.\n{LIST}",
        f"These are not acceptance criteria:\n{LIST}",
        "- Agree acceptance criteria\n  - Private.",
        "- Clear acceptance criteria: private.",
        "1. Goals\n2. Acceptance criteria\n3. Risks",
        "- Goals\n- Acceptance criteria\n- Risks",
        f"1. [Acceptance criteria](#done)\n\n{LIST}",
        f"```\n{SECTION}{LIST}```",
        f"~~~md\n{SECTION}{LIST}",
        f"<!--\n{SECTION}{LIST}-->",
        f"{SECTION}TBD\n\n## Risks\n{LIST}",
        f"{SECTION}- [ ]\n- ...\n- N/A",
        f"Acceptance Criteria\n\nRisks\n\n{LIST}",
        f"Acceptance criteria:\n\nVerification:\n{LIST}",
        "",
    ],
)
def test_what_holds_no_criteria(document):
    assert texts(document) == []


SCENARIO = "Given a draft When I save Then it is kept And listed"
STEPS = ["Given a draft", "When I save", "Then it is kept", "And listed"]

CASES = {
    "wrapped": (f"{SECTION}- It\n  saves.\n- It\nloads.", [A, B]),
    "wrapped before a keyword": (f"{SECTION}- It fails\n  when full.", ["It fails when full."]),
    "two paragraphs in an item": (f"{SECTION}- {A}\n\n  {B}\n- {C}", [f"{A} {B}", C]),
    "nested": (f"{SECTION}- {A}\n  - {B}\n    - {C}", [A, B, C]),
    "lead-in": (f"{SECTION}- On exit:\n  - {A}\n  - {B}", [f"On exit: {A}", f"On exit: {B}"]),
    "bold group": (f"{SECTION}1. **Files**\n   - {A}\n   - {B}", [f"Files: {A}", f"Files: {B}"]),
    "sub-headings": (f"{SECTION}Intro.\n### One\n- {A}\n### Two\n{B}\n## Risks\n- No.", [A, B]),
    "numbered sub-headings": (f"{SECTION}### AC1: Save\n{A}", [f"AC1: Save {A}"]),
    "an aside": (f"{SECTION}- {A}\n### Out of scope\n- No.\n### More\n- {B}", [A, B]),
    "commentary": (f"{SECTION}It is done when:\n\n{LIST}\nAsk the team.", [A, B]),
    "prose alone": (f"{SECTION}It\nsaves.\n\n{B}\n\nNote: private.", [A, B]),
    "one a line": (f"Acceptance criteria:\n{A}\n{B}\n\nRisks\n\nPrivate.", [A, B]),
    "ids": (f"{SECTION}AC-1: {A}\nAC-2: It\nloads.", [f"AC-1: {A}", f"AC-2: {B}"]),
    "several sections": (f"{SECTION}- {A}\n## Risks\n- No.\n{SECTION}- {B}", [A, B]),
    "per task": (
        f"### T1\n**Owner:** x\n**Acceptance criteria:**\n- {A}\n**Verification:**\n- No.\n"
        f"### T2\n\nAcceptance criteria:\n\n- {B}\n\n**Rollout:**\n\n- No.",
        [A, B],
    ),
    "an unknown label straight after": (f"Acceptance criteria:\n{LIST}Rollout:\n- No.", [A, B]),
    "a label straight after a list": (f"- No.\n**Acceptance criteria:**\n{LIST}", [A, B]),
    "a field under a heading": (f"{SECTION}{LIST}\n**Verification:**\n- No.", [A, B]),
    "labelled groups": (
        f"Acceptance criteria:\n\n**Usual:**\n- {A}\n\n**Errors:**\n- {B}\n\n**Notes:**\n- No.",
        [A, B],
    ),
    "label with a lead-in": (f"Acceptance criteria:\nAll of these must hold:\n{LIST}", [A, B]),
    "label as an item": (
        f"- Task\n  - Acceptance criteria:\n    - {A}\n    - {B}\n  - Size:\n    - No.\n- No.",
        [A, B],
    ),
    "label inside an item": (
        f"1. Task\n   **Acceptance criteria:**\n   - {A}\n   - {B}\n2. No.\n   - No.",
        [A, B],
    ),
    "label and text": (
        f"- **Acceptance criteria:** {A}\n- No.\n\nAcceptance criteria: {B}",
        [A, B],
    ),
    "label inside the section": (f"{SECTION}### One\nAcceptance criteria:\n{LIST}", [A, B]),
    "lost line breaks": (
        f"Priority: high Acceptance criteria: - {A} - {B} Verification: - run it\n\n- No.",
        [A, B],
    ),
    "no headings": (f"Acceptance Criteria\n\n  • {A}\n  • {B}\n\nRisks\n\n  • No.", [A, B]),
    "numbered titles": (f"4. Acceptance criteria\n• {A}\n• {B}\n5. Risks\n• No.", [A, B]),
    "table": (f"{SECTION}| # | What | Status |\n|-|-|-|\n| 1 | {A} | x |\n| 2 | {B} | |", [A, B]),
    "table of steps": (
        f"{SECTION}| ID | Given | Then |\n|-|-|-|\n| 1 | a draft | it is kept |",
        ["Given: a draft; Then: it is kept"],
    ),
    "column": (
        f"| Story | Acceptance criteria |\n|-|-|\n| No. | - {A}<br>- {B} |\n| No. | {C} |",
        [A, B, C],
    ),
    "row": (f"| Field | Value |\n|-|-|\n| Owner | No. |\n| Acceptance criteria | {A} |", [A]),
    "steps on lines": (SECTION + "\n".join(STEPS * 2), [SCENARIO] * 2),
    "steps as paragraphs": ("Acceptance criteria:\n\n" + "\n\n".join(STEPS * 2), [SCENARIO] * 2),
    "steps as bullets": (SECTION + "".join(f"- {step}\n" for step in STEPS * 2), [SCENARIO] * 2),
    "bold steps": (f"{SECTION}**Given** a\n**Then** b\n\n- {A}", ["Given a Then b", A]),
    "nested steps": (
        f"{SECTION}- Saving\n" + "".join(f"  - {step}\n" for step in STEPS),
        [f"Saving: {SCENARIO}"],
    ),
    "scenarios": (
        SECTION + "\n".join(["Scenario: x", *STEPS] * 2),
        [f"Scenario: x {SCENARIO}"] * 2,
    ),
    "whole sentences stay apart": (
        f"{SECTION}- Given a, b.\n- When c, d.\n- When e, f.",
        ["Given a, b.", "When c, d.", "When e, f."],
    ),
    "fences": (f"{SECTION}- {A}\n  ```\n  - No.\n  ```\n```\n## Risks\n```\n- {B}", [A, B]),
    "comments": (f"{SECTION}<!-- No. -->\n- {A} <!-- No.\n- No. -->\n- It <!--x-->loads.", [A, B]),
    "struck out": (f"{SECTION}- ~~No.~~\n{LIST}", [A, B]),
    "details": (f"<details>\n<summary>Acceptance criteria</summary>\n\n{LIST}</details>", [A, B]),
    "a line of tags": (f"{SECTION}- It\n  {'<address>' * 40}.", [f"It {'<address>' * 40}."]),
    "a wrapped link": (f"{SECTION}- It opens\n  <app://x>", ["It opens <app://x>"]),
    "steps with colons": (f"{SECTION}- **Given**: a\n- **Then**: b", ["Given: a Then: b"]),
    "as typed": (
        f"{SECTION}- 2*3*4 in __init__, src/**/a/** and `<!-- **x** -->` give <id>.",
        ["2*3*4 in __init__, src/**/a/** and `<!-- **x** -->` give <id>."],
    ),
    "other scripts": (f"{SECTION}- 保存できる。\n- يحفظ الملف", ["保存できる。", "يحفظ الملف"]),
}


@pytest.mark.parametrize("newline", ["\n", "\r\n"], ids=["LF", "CRLF"])
@pytest.mark.parametrize(("document", "expected"), CASES.values(), ids=CASES)
def test_criteria_as_people_write_them(document, expected, newline):
    assert texts("\ufeff" + document.replace("\n", newline)) == expected


def test_each_criterion_has_the_line_that_it_starts_on():
    document = (
        "<!-- a\nb -->\nAcceptance criteria:\n• One\n  wraps.\n\n• Two.\n\nGiven x\nThen y\n\n"
        "| Acceptance criteria |\n|-|\n| Three. |"
    )
    assert [criterion.line for criterion, _ in extract(document).unwrap().criteria] == [4, 7, 9, 14]


def test_nesting_that_the_parser_would_skip_is_refused():
    refusal = extract(f"{'> ' * 100}x\n\n{SECTION}{LIST}").failure()
    assert (refusal.reason, "64" in refusal.detail) == ("input_too_large", True)
