"""Every valid reply is accepted, any corruption of one is refused whole, and nothing raises."""

import json
import math

import msgspec
from hypothesis import given
from hypothesis import strategies as st

from tests.support.json_values import changed, places
from tests.support.replies import USAGE, document, read, reason_of

NAMES = st.text("abc é/:", min_size=1, max_size=4).filter(str.strip)
UNIT = st.integers(0, 100).map(lambda hundredths: hundredths / 100) | st.sampled_from([0, 1])


@st.composite
def distributions(draw, labels):
    """Exact shares on the provider's grid, less up to 0.02 lost to rounding, in any order."""
    total = draw(st.integers(98, 100))
    size = len(labels) - 1
    cuts = sorted(draw(st.lists(st.integers(0, total), min_size=size, max_size=size)))
    shares = [(high - low) / 100 for low, high in zip([0, *cuts], [*cuts, total], strict=True)]
    return dict(draw(st.permutations(list(zip(labels, shares, strict=True)))))


@st.composite
def answered_questions(draw):
    kind = draw(st.sampled_from(["noul", "choice", "score"]))
    if kind == "noul":
        return {"type": kind, "instructions": "Is it?"}, {"type": kind, "noul": draw(UNIT)}
    if kind == "choice":
        criteria = dict.fromkeys(draw(st.lists(NAMES, min_size=2, max_size=6, unique=True)))
        shares = draw(distributions(list(criteria)))
        near_top = [label for label in shares if shares[label] > max(shares.values()) - 0.015]
        value = draw(st.sampled_from(near_top))
    else:
        criteria = ["level"] * draw(st.integers(2, 10))
        shares = draw(distributions([str(level) for level in range(len(criteria))]))
        mean = sum(int(level) * share for level, share in shares.items())
        value = min(max(round(mean + draw(st.floats(-0.02, 0.02)), 2), 0), len(criteria) - 1)
    answer = {"type": kind, kind: value, "confidence": draw(UNIT), "probabilities": shares}
    return {"type": kind, "criteria": criteria}, answer


EXCHANGES = st.dictionaries(NAMES, answered_questions(), min_size=1, max_size=3).map(
    lambda pairs: (
        {name: question for name, (question, _) in pairs.items()},
        document({name: answer for name, (_, answer) in pairs.items()}),
    )
)


def corruptions_of(value):
    yield from (None, True, [], "unheard of", -1, math.nan, math.inf)
    if isinstance(value, dict):
        yield from ({key: value[key] for key in value if key != gone} for gone in value)
    elif not isinstance(value, str):
        yield from (str(value), 2**64)


@given(EXCHANGES)
def test_a_valid_reply_is_accepted_unaltered_and_extra_fields_are_dropped(exchange):
    questions, reply = exchange
    extra = {"legend": {"0": "text"}, "later": [None]}
    answers = {name: answer | extra for name, answer in reply["answers"].items()}
    response = read(questions, reply | extra | {"answers": answers, "usage": USAGE | extra})
    assert msgspec.to_builtins(response.answers.unwrap()) == reply["answers"]
    assert response.usage == USAGE


@given(EXCHANGES, st.data())
def test_any_single_corruption_is_refused_whole(exchange, data):
    questions, reply = exchange
    for path, value in places(reply):
        wrong = data.draw(st.sampled_from(list(corruptions_of(value))))
        assert reason_of(read(questions, changed(reply, path, wrong))) != "validated", path


@given(EXCHANGES)
def test_an_unasked_answer_or_label_is_refused(exchange):
    questions, reply = exchange
    for path, value in places(reply):
        if path == ("answers",) or path[2:] == ("probabilities",):
            widened = changed(reply, path, value | {"unasked": 0})
            assert reason_of(read(questions, widened)) == "answer_mismatch"


@given(EXCHANGES, st.binary(max_size=20), st.integers(0, 400), st.integers(0, 8))
def test_spliced_bytes_never_raise_or_give_part_of_an_answer(exchange, noise, start, length):
    questions, reply = exchange
    body = json.dumps(reply).encode()
    response = read(questions, body[:start] + noise + body[start + length :])
    assert response.answers.value_or(questions).keys() == questions.keys()


@given(st.binary(), st.just(200) | st.integers(100, 999))
def test_arbitrary_bytes_are_refused(body, status):
    questions = {"q": {"type": "noul", "instructions": "Is it?"}}
    assert reason_of(read(questions, body, status)) != "validated"
