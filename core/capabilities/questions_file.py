"""A file that holds the `questions` of `judge`, as JSON or TOML."""

import re
from functools import partial
from typing import Any

from msgspec.structs import replace
from returns.result import Result, Success

from core.capabilities.judge import check_questions
from core.parsing import jsondata
from core.parsing.jsondata import Json
from core.parsing.shape_errors import is_quotable
from core.parsing.text import decode_text
from core.protocol.questions import MOST_OPTIONS
from core.reasons import Refusal, bad_input, collect


def parse_questions(raw: bytes, *, is_toml: bool) -> Result[dict[str, Any], Refusal]:
    """Questions that `judge` accepts, as plain values and not yet masked."""
    return Result.do(
        questions
        for parsed in (_parse_toml(raw) if is_toml else jsondata.parse_file(raw).alt(_or_toml))
        for plain in jsondata.snapshot(parsed)
        for questions in _by_id(plain)
        for _ in check_questions(questions).alt(partial(_naming_the_question, list(questions)))
    )


def in_the_file(refusal: Refusal) -> Refusal:
    detail = refusal.detail.replace("The input", "It").replace("The file", "It")
    return replace(
        refusal,
        detail=f"The questions file cannot be used. {detail}",
        remedy="`anvil-jev batch --help` shows an example.",
    )


def _or_toml(refusal: Refusal) -> Refusal:
    return replace(refusal, detail=f"{refusal.detail} A TOML file's name must end in .toml.")


def _naming_the_question(ids: list[str], refusal: Refusal) -> Refusal:
    """The file's author knows a question by its id. One that could be a secret is not repeated."""

    def named(position: re.Match[str]) -> str:
        given = ids[int(position[1])]
        return f"`{given}" if is_quotable(given) else position[0]

    return replace(refusal, detail=re.sub(r"`questions\[(\d+)\]", named, refusal.detail, count=1))


def _parse_toml(raw: bytes) -> Result[Json, Refusal]:
    from core.parsing import tomldata

    return decode_text(raw).bind(
        lambda text: tomldata.parse(text).alt(lambda why: Refusal("invalid_input", f"It {why}."))
    )


def _by_id(parsed: Json) -> Result[dict[str, Any], Refusal]:
    match parsed:
        case {"questions": dict(inner), **others} if not others and _is_by_id(inner):
            return _by_id(inner)
        case dict(questions) if _is_by_id(questions):
            spelt_out = collect(map(_with_options_spelt_out, questions.values()))
            return spelt_out.map(lambda each: dict(zip(questions, each, strict=True)))
    return bad_input("Each question must be under an id of its own, such as `[urgent]` in TOML.")


def _is_by_id(members: dict[str, Json]) -> bool:
    return not isinstance(members.get("type"), str)


def _is_list_of_options(labels: Json) -> bool:
    return (
        isinstance(labels, list)
        and 2 <= len(labels) <= MOST_OPTIONS
        and all(type(each) is str for each in labels)
    )


def _with_options_spelt_out(question: Any) -> Result[Json, Refusal]:
    """TOML has no null for an option without a description, so a list of labels stands for them."""
    match question:
        case {"type": "choice", "criteria": labels} if not isinstance(labels, dict):
            if not _is_list_of_options(labels):
                return bad_input(
                    f"A choice's `criteria` must list 2 to {MOST_OPTIONS} options, each in quotes."
                )
            if len(set(labels)) < len(labels):
                return bad_input("A choice has the same option twice.")
            return Success({**question, "criteria": dict.fromkeys(labels)})
    return Success(question)
