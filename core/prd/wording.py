"""How people mark acceptance criteria, and what is not one. Titles are matched only when short."""

import re
import unicodedata
from collections.abc import Collection
from typing import Final

from core.prd.titles import ACCEPTANCE_CRITERIA as _NAMES

# These have other meanings too, as in "Risk acceptance", so no word may qualify them.
_SHORT_NAMES: Final = (
    r"acceptance(?: (?:tests?|checks?|checklist))?|conditions of (?:satisfaction|acceptance)"
    r"|(?:(?:this|it|the) (?:(?:story|task|feature|work|epic|phase|milestone) )?is )?"
    r"(?:done|accepted|complete) when"
)


_TITLE: Final = re.compile(
    r"(?:.*[:/|\u2013\u2014] ?|.* - )?(?:[\d.)]+ ?|\w+、)?"
    r"(?:(?P<qualifiers>(?:\S+ ){0,2}?)@(?: are| apply| checklist| #?\d+"
    r"| ?[(\[{/&:\uff08\u2013\u2014].*| (?:-|for|and) .*)?"
    rf"|(?:{_SHORT_NAMES})(?: ?[(\[{{].*)?)|acs?",
    re.IGNORECASE,
)
# Any word may qualify a heading, unless it makes it one about criteria: "Writing ...".
_ABOUT: Final = re.compile(
    r"about|and|for|missing|no|non|not|of|on|to|why|without|write|writing", re.IGNORECASE
)
# Few may qualify a label, or the task "Agree acceptance criteria" would be one.
_QUALIFIER: Final = re.compile(
    r"the|these|following|(?:non-)?functional|technical|additional|general|global|overall|key|mvp"
    r"|user|story|task|feature|epic|phase|release|[a-z-]*\d[\w.-]*",
    re.IGNORECASE,
)
LONGEST_TITLE: Final = 120
_NAME: Final = re.compile(_NAMES, re.IGNORECASE)
_DECORATION: Final = re.compile(r"</?\w{1,10}(?: [^<>]{0,80})?>|\]\([^()]{0,200}\)|:\w+:|[*_`]")
# To `\w`, the vowel signs that end a word in the scripts of India and Thailand are no letters.
_WORDS: Final = re.compile(r"\w(?:.*[\w\u0900-\u0dff\u0e00-\u0e7f])?")

COLON: Final = re.compile(r"[:\uff1a][*_]*(?:</\w+>)?")
# Where a page has lost its line breaks: "Priority: high Acceptance criteria: - One. - Two."
_RUN_IN_COLON: Final = re.compile(r"[*_]{0,2}:[*_]{0,2} (?=[-*•] )|(?P<bold>:\*\*|\*\*:)")
RUN_IN_BULLET: Final = re.compile(r"(?:^| )[-*•] ")

_ASIDES: Final = (
    r"(?:(?:technical|implementation|design) )?notes?|out of scope|non[- ]goals|open questions"
    r"|risks|references"
)
_FIELDS: Final = (
    rf"{_ASIDES}|verification|priority|dependencies|depends on|(?:likely )?files|owner|estimate"
    r"|status|description|tasks|feature|requirements"
)
# A sub-heading that holds no criteria, and a task's other labels.
ASIDE: Final = re.compile(rf"[\d. ]*(?:{_ASIDES}|verification(?: steps)?)", re.IGNORECASE)
FIELD: Final = re.compile(rf"[*_]{{0,2}}(?:{_FIELDS})[*_]{{0,2}}:", re.IGNORECASE)
RUN_IN_FIELD: Final = re.compile(rf"(?<=[.!?`)]) (?=[*_]{{0,2}}[A-Z])(?i:{FIELD.pattern})")
STATEMENT_COLUMN: Final = re.compile(r"criteri|description|text|statement|scenario", re.IGNORECASE)
BOOKKEEPING_COLUMN: Final = re.compile(
    r"|id|no|ref|ac|(?:ac|req|test) id|priority|status|owner|done|met|pass|notes?|comments?",
    re.IGNORECASE,
)

# Bullets that Markdown does not know: those of word processors, dashes, boxes and letters.
FOREIGN_BULLET: Final = re.compile(
    r"^([ \t>]*)(?:[•◦▪▫‣●○■□◆◇►▸➢➤・·\u2043\uf0a7\uf0b7☐☑☒✓✔✅⬜]\ufe0f?"
    r"|(?:[\u2013\u2014→]|\[[ xX]?\]|\(?(?:[a-z]|[ivx]{2,4})\)|[a-z]\.|\(\d{1,3}\)"
    r"|\d{1,3}(?:\.\d{1,3})+[.)])(?=[ \t])|o(?=\t)|\d{1,3}[、\uff0e\uff09]|[①-⑳])[ \t]*",
    re.MULTILINE,
)
BULLET: Final = re.compile(r"\A(?:[-*+•]|\d{1,2}[.)])\s+")
CHECKBOX: Final = re.compile(r"\A(?:\[[ xX~-]?\](?!\S)|[☐☑☒])\s*")
NUMBERED: Final = re.compile(r"[*_\[]{0,2}(?:AC[- ]?\d|\d{1,3}\.\d{1,3} [A-Z])")
AC_ID: Final = re.compile(
    r"[*_]{0,2}(?:\[AC[- ]?#?\d[\w.-]{0,12}\]|AC[- ]?#?\d{1,4}(?:[.-]\d{1,4}){0,3}[a-z]?"
    r"(?: ?\([^()]{0,80}\))?(?:[*_]{0,2}(?: ?[:\uff1a)\u2013\u2014]|\.(?!\d)| -)|\*\*|\Z))"
)
STORY: Final = re.compile(
    r"(?:\d[\d.]* )?(?:(?:(?:user )?story|requirement)(?: ?#?[A-Z]{0,4}-?\d|: \S)|US[- ]?\d)",
    re.IGNORECASE,
)
# "Exigence 2" or "T002": one of a series, in any language.
IN_A_SERIES: Final = re.compile(r"\W*([^\W\d]+(?: [^\W\d]+)?)[ -]?\d")
BOLD_LABEL: Final = re.compile(r"\*\*[^*]{1,40}(?:[:\uff1a]\*\*|\*\*[:\uff1a]) ?\S")
# A heading over the story of the whole file, or over a list of them.
STORIES: Final = re.compile(r".*\bstor(?:y|ies)\W*", re.IGNORECASE)
AS_A_USER: Final = re.compile(r"(?:.{0,30}:\W{0,3} )?[*_]{0,2}As an?\b.{0,200}\bI (?:want|need)\b")
# Often criteria, and as often a team's checklist or a business goal, so only named.
LIKELY: Final = re.compile(
    r"criteri|kriter|крите|acceptance|definition of done|\bdod\b|edge cases|^scenario\b"
    r"|test (?:cases|scenarios)|(?:完了|完成|成功)(?:条件|基準|标准)|완료 ?(?:조건|기준)",
    re.IGNORECASE,
)
EXCLUDED: Final = re.compile(
    r"[\d. ]*(?:out of scope|non[- ]goals|removed requirements)", re.IGNORECASE
)
RECORD: Final = re.compile(
    rf"[\d. ]*(?:{_ASIDES}|tasks ?/ ?subtasks|dev (?:notes|agent record)|change ?log|(?:.* )?"
    r"(?:results|review|coverage|traceability|verification|validation|testing)(?: \(.*| notes)?)",
    re.IGNORECASE,
)
# A placeholder, a criterion that is struck out, or one with no word in it.
NOTHING: Final = re.compile(
    r"[\W_]*+(?:(?:tbd|tbc|todo|n/a|none)[\W_]*)?|~~[^~]*~~\.?"
    r"|(?:(?:given|when|then|and) \[[^\]]*\][,. ]*)+",
    re.IGNORECASE,
)


def bare(text: str) -> str:
    """A short text without its emphasis, tags, emoji and outer punctuation."""
    words = _WORDS.search(_DECORATION.sub(lambda found: " " if found[0] == "_" else "", text))
    return " ".join(words[0].split()) if words else ""


def plain(title: str) -> str:
    """A title as it is shown."""
    return title.replace("**", "").strip().rstrip(":\uff1a")


def _normal(title: str) -> str:
    return bare(unicodedata.normalize("NFC", title))


def is_titled(text: str, titles: Collection[str]) -> bool:
    """Whether `text` is one of `titles`, but for case, numbering and a note in brackets."""
    if not titles or len(text) > LONGEST_TITLE:
        return False
    whole = _normal(text).casefold()
    short = re.sub(r"\A[\d.)]+ | ?[(\uff08].*", "", whole)
    return any(_normal(title).casefold() in (whole, short) for title in titles if bare(title))


def _is_usual_title(title: str, *, in_heading: bool) -> bool:
    # The name is looked for once, and then stands as "@" in the patterns around it.
    found = _TITLE.fullmatch(_NAME.sub("@", _normal(title.replace("@", ""))))
    if not found:
        return False
    qualifiers = (found["qualifiers"] or "").split()
    if in_heading:
        return not any(map(_ABOUT.fullmatch, qualifiers))
    return all(map(_QUALIFIER.fullmatch, qualifiers))


def names_criteria(title: str, named: Collection[str] = (), *, in_heading: bool = False) -> bool:
    """`named` are the user's own titles for criteria."""
    if len(title) > LONGEST_TITLE:
        return False
    return is_titled(title, named) or _is_usual_title(title, in_heading=in_heading)


def split_label(text: str, named: Collection[str] = ()) -> tuple[str, str] | None:
    """An "Acceptance criteria" label in `text` and what follows it, or None if it has none."""
    for colon in COLON.finditer(text, 0, LONGEST_TITLE):
        if names_criteria(text[: colon.start()], named):
            return text[: colon.start()], text[colon.end() :].strip()
    for colon in _RUN_IN_COLON.finditer(text):
        for name in _NAME.finditer(text, max(0, colon.start() - 40), colon.start()):
            is_set_off = not colon["bold"] or text.endswith("**", 0, name.start())
            if name.end() == colon.start() and is_set_off:
                return name[0], text[colon.end() :].strip()
    # With no colon it must stand alone, and not be a sentence or a link to the section.
    alone = "](" not in text and not text.endswith(".") and names_criteria(text, named)
    return (text, "") if alone else None


def after_label(text: str, named: Collection[str] = ()) -> str | None:
    label = split_label(text, named)
    return label[1] if label else None


def leads_in(text: str) -> bool:
    """Whether `text` only introduces what follows: it ends in a colon, or is all bold."""
    all_bold = text[:2] == text[-2:] in ("**", "__") and text.count(text[:2]) == 2
    return all_bold or text.rstrip("*_").endswith((":", "\uff1a"))
