"""How people mark acceptance criteria, and what is not one. Titles are matched only when short."""

import re
from typing import Final

_NAMES: Final = "|".join(
    (
        r"acceptance[ _-]?criteri(?:as?|on)",
        r"crit[eè]res d['\u2019]acceptation",
        r"criterios de aceptaci[oó]n",
        r"crit[eé]rios de aceit(?:a[cç][aã]o|e)",
        r"criteri di accettazione",
        r"(?:akzeptanz|abnahme)kriterien",
        r"acceptatiecriteria",
        r"критерии при[её]мки",
        r"验收标准|驗收標準|受け?入れ?(?:基準|条件)|인수 ?(?:조건|기준)|معايير القبول",
    )
)


def _titles(qualifier: str) -> re.Pattern[str]:
    return re.compile(
        r"(?:.*[:/|\u2013\u2014] ?|.* - )?(?:[\d.)]+ ?|\w+、)?"
        rf"(?:(?:{qualifier}) ){{0,2}}(?:{_NAMES})"
        r"(?: are| apply| checklist| #?\d+"
        r"| ?[(\[{/&:\uff08\u2013\u2014].*| (?:-|for|and) .*)?|acs?",
        re.IGNORECASE,
    )


# Any word may qualify a heading, unless it makes it one about criteria: "Writing ...".
_HEADING: Final = _titles(
    r"(?!(?:about|and|for|missing|no|non|not|of|on|to|why|without|write|writing) )\S+"
)
# Few may qualify a label, or the task "Agree acceptance criteria" would be one.
_LABEL: Final = _titles(
    r"the|these|following|(?:non-)?functional|technical|additional|general|global|overall|key|mvp"
    r"|user|story|task|feature|epic|phase|release|[a-z-]*\d[\w.-]*"
)
LONGEST_TITLE: Final = 120
_NAME: Final = re.compile(rf"{_NAMES}|\bacs?\b", re.IGNORECASE)
_DECORATION: Final = re.compile(r"</?\w{1,10}(?: [^<>]{0,80})?>|\]\([^()]{0,200}\)|:\w+:|[*_`]")
_WORDS: Final = re.compile(r"\w(?:.*\w)?")

COLON: Final = re.compile(r"[:\uff1a][*_]*(?:</\w+>)?")
# Where a page has lost its line breaks: "Priority: high Acceptance criteria: - One. - Two."
RUN_IN_LABEL: Final = re.compile(
    rf"(?:{_NAMES})[*_]{{0,2}}:[*_]{{0,2}} (?=[-*•] )|(?<=\*\*)(?:{_NAMES})(?::\*\*|\*\*:)",
    re.IGNORECASE,
)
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
STEP: Final = re.compile(r"[*_]{0,2}(scenario|given|when|then|and|but)(?![^\W_])", re.IGNORECASE)
# A placeholder, a criterion that is struck out, or one with no word in it.
NOTHING: Final = re.compile(
    r"[\W_]*+(?:(?:tbd|tbc|todo|n/a|none)[\W_]*)?|~~[^~]*~~\.?", re.IGNORECASE
)


def bare(text: str) -> str:
    """A short text without its emphasis, tags, emoji and outer punctuation."""
    words = _WORDS.search(_DECORATION.sub(lambda found: " " if found[0] == "_" else "", text))
    return " ".join(words[0].split()) if words else ""


def names_criteria(title: str, *, in_heading: bool = False) -> bool:
    if len(title) > LONGEST_TITLE or not _NAME.search(title):
        return False
    return bool((_HEADING if in_heading else _LABEL).fullmatch(bare(title)))


def after_label(text: str) -> str | None:
    """What follows an "Acceptance criteria" label in `text`, or None if it has no such label."""
    for colon in COLON.finditer(text, 0, LONGEST_TITLE):
        if names_criteria(text[: colon.start()]):
            return text[colon.end() :].strip()
    if run_in := RUN_IN_LABEL.search(text):
        return text[run_in.end() :].strip()
    # With no colon it must stand alone, and not be a sentence or a link to the section.
    return "" if "](" not in text and not text.endswith(".") and names_criteria(text) else None


def leads_in(text: str) -> bool:
    """Whether `text` only introduces what follows: it ends in a colon, or is all bold."""
    all_bold = text[:2] == text[-2:] in ("**", "__") and text.count(text[:2]) == 2
    return all_bold or text.rstrip("*_").endswith((":", "\uff1a"))
