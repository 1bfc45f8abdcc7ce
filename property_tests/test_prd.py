from hypothesis import given
from hypothesis import strategies as st
from returns.result import Success

from core.prd.assessment import select
from core.prd.extraction import extract

PIECES = [
    *(
        "## Acceptance criteria",
        "Acceptance criteria:",
        "### AC1",
        "**Notes:**",
        "Given a",
        "Then b",
    ),
    *("- ", "1. ", "• ", "> ", "  ", "\t", "\n", "\n", "\n\n", "\r", "[ ]", "text", "語", "\x00"),
    *("| a | Acceptance criteria |", "|-|-|", "|", "```", "<!--", "-->", "<b>", "---", "**", ":"),
]
documents = st.lists(st.sampled_from(PIECES), max_size=30).map("".join)


@given(documents)
def test_any_document_gives_one_line_criteria_in_order(document):
    criteria = [each for each, _ in extract(f"Acceptance criteria:\n{document}").unwrap().criteria]
    lines = [criterion.line for criterion in criteria]
    assert lines == sorted(lines)
    assert all(each.text == " ".join(each.text.split()) != "" for each in criteria)


@given(documents.filter(lambda text: "```" not in text and "<!--" not in text))
def test_the_sections_around_the_criteria_are_never_selected(document):
    aside = "# Budget\n\n- private\n\nprivate\n\n"
    found = extract(f"{aside}{document}\n\n{aside}").unwrap().criteria
    assert "private" not in str([criterion.text for criterion, _ in found])


@given(st.lists(st.tuples(st.sampled_from('a語"'), st.integers(1, 4000)), min_size=1, max_size=24))
def test_every_criterion_is_in_one_request_and_every_request_fits(shapes):
    texts = ["x" + letter * length for letter, length in shapes]
    selection = select("\n- ".join(["# Acceptance criteria", *texts]), "jev-1.13.0").unwrap()
    assert [each["text"] for item in selection.requests for each in item.input["criteria"]] == texts
    assert all(isinstance(plan.requests, Success) for plan in selection.plans("jev-1.13.0"))
