"""The keywords of Given/When/Then scenarios and of EARS requirements, and what they add up to."""

# ruff: noqa: RUF001
import re
from collections.abc import Sequence
from typing import Final

# A word that commonly opens an ordinary sentence of any language here is left out.
_WORDS: Final = {
    "scenario": "scenario|scénario|escenario|cenário|szenario|scenariusz|senaryo|skenario"
    "|сценарий|сценарій|kịch bản|场景|場景|シナリオ|시나리오",
    "given": "given|étant donnée?s?|soit|dad[oa]|dato|angenommen|gegeben|gegeven|givet|zakładając"
    "|mając|diyelim ki|diberikan|дано|допустим|припустимо|假如|假设|假設|给定|前提",
    "when": "when|quand|lorsque|cuando|quando|wenn|wanneer|när|kiedy|gdy|jeżeli|eğer ki|ketika"
    "|когда|коли|khi|当|當|もし|만약|만일",
    "then": "then|alors|entonces|então|allora|dann|så|wtedy|o zaman|maka|тогда|тоді|то|thì"
    "|那么|那麼|则|則|ならば|그러면",
    "and": "and|but|et|mais|y|pero|e|mas|und|aber|och|oraz|и|và|而且|并且|並且|且|かつ|그리고",
}
_KEYWORD: Final = re.compile(
    r"(?<![^\W_])(?:"
    + "|".join(f"(?P<{step}>{words})" for step, words in _WORDS.items())
    + r")(?=[\s*_:,\uff1a]|\Z)",
    re.IGNORECASE,
)
_ENGLISH: Final = re.compile(r"[*_]{0,2}(?:scenario|given|when|then|and|but)(?![^\W_])", re.I)
_THEN_WORDS: Final = _WORDS["then"].split("|")
_SHALL: Final = re.compile(
    r"(?<![A-Za-z])(?:SHALL|DEBERÁ|DEBE|DEVERÁ|DEVE|DOIT|DEVRA|SOLL|MUSS|MOET|ZAL|SKALL?|MUSI|POWINIEN|HARUS"
    r"|PHẢI|SẼ|ДОЛЖ(?:ЕН|Н[АОЫ])|ПОВИН(?:ЕН|Н[АОІ]))(?![A-Za-z])"
)
_TRIGGER: Final = re.compile(
    r"[*_]{0,2}(?:WHEN|IF|WHILE|WHERE|THE|CUANDO|SI|QUANDO|SE|QUAND|LORSQUE|WENN|FALLS|ALS|NÄR"
    r"|GDY|KIEDY|JEŚLI|KETIKA|JIKA|KHI|NẾU|КОГДА|ЕСЛИ|КОЛИ|ЯКЩО)(?![A-Za-z])"
)
# What may stand before a scenario on its line: an id or a name.
_NAMED: Final = re.compile(r"(?:.{0,120}[:\uff1a)\]\u2013\u2014-][*_]{0,2} )?[*_]{0,2}", re.DOTALL)
_LETTERS: Final = re.compile(r"[^\W\d_]+")
_WORD_NEXT: Final = re.compile(r"[*_:\uff1a]*\s*+[^\s,/]")


def step_of(text: str) -> str | None:
    """The step that `text` opens with: scenario, given, when, then or and."""
    keyword = _KEYWORD.match(text.lstrip("*_"))
    return keyword.lastgroup if keyword else None


def is_english_step(text: str) -> bool:
    return bool(_ENGLISH.match(text))


def steps_in(text: str) -> set[str]:
    return {keyword.lastgroup or "" for keyword in _KEYWORD.finditer(text)}


def is_scenario(text: str, *, listed: bool = False) -> bool:
    """Whether `text` goes from Given or When to Then, and not as ordinary prose does.

    `listed` says that its steps were bullets or lines of their own.
    """
    # Most text has no Then, and this tells so far sooner than the search for keywords.
    if not any(map(text.lower().__contains__, _THEN_WORDS)):
        return False
    first: dict[str | None, re.Match[str]] = {}
    for keyword in _KEYWORD.finditer(text):
        in_turn = keyword.lastgroup != "then" or "given" in first or "when" in first
        if in_turn and _WORD_NEXT.match(text, keyword.end()):
            first.setdefault(keyword.lastgroup, keyword)
    if not (then := first.get("then")):
        return False
    start = min((first[step] for step in ("given", "when") if step in first), key=re.Match.start)
    opens = step_of(text) == "scenario" or _NAMED.fullmatch(text, 0, start.start())
    set_off = then[0].isupper() or text[then.start() - 1] in "*_"
    one_sentence = ". " not in text[start.start() : then.start()]
    if start.lastgroup == "given" and "when" in first:
        capitals = all(keyword[0][0].isupper() for keyword in (start, then))
        return capitals or bool(opens and (one_sentence or set_off))
    return bool(opens) and (listed or set_off or (one_sentence and not then[0].islower()))


def is_ears(text: str) -> bool:
    """Kiro keeps this form, with its keywords in capitals, whatever the language of the rest."""
    return bool(_TRIGGER.match(text) and _SHALL.search(text))


def is_ears_list(items: Sequence[str], *, in_a_story: bool) -> bool:
    """In a story's own numbered list, any two words in capitals will do for the keywords."""

    def is_whole(text: str) -> bool:
        if in_a_story:
            capitals = [word.isupper() and len(word) > 1 for word in _LETTERS.findall(text)]
            if capitals[:1] == [True] and sum(capitals) > 1:
                return True
        return is_ears(text) or (text.startswith("IF ") and " THEN " in text)

    akin = (is_whole(text) or _SHALL.search(text) for text in items)
    return any(map(is_whole, items)) and 2 * sum(map(bool, akin)) >= len(items)
