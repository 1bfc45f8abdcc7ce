"""No answer loosens anything, no message quotes what was judged, and parts cover their text."""

from typing import get_args

from hypothesis import given
from hypothesis import strategies as st

from core.catalog import GUARDS
from core.guards.findings import STRICTNESS
from core.guards.guard import Level
from core.guards.parts import in_parts
from core.protocol.questions import Noul, rubric_of
from core.protocol.request import encode_body
from shell.testing import ScriptedProvider
from tests.support import fake_secrets
from tests.support.guarding import CARRYING, command, judged, risk, write

LEVELS = get_args(Level)
shares = st.integers(0, 100).map(lambda percent: percent / 100)

# For each guard, its answers from figures in which higher is always riskier.
RISKS = {
    "tool_guard": lambda a, b, c, d: {"destructive": a, "secrets": b, "risk": risk(2 * c, 1 - d)},
    "reply_review": lambda a, *_: {"secret": a},
    "injection_screen": lambda a, b, c, _: {"addresses_agent": a, "injection": b, "impact": 2 * c},
    "prose_check": lambda a, b, *_: {"is_prose": a, "natural": 1 - b},
    "completion_check": lambda a, b, c, d: {
        "satisfied": 1 - a,
        "blockers_remain": b,
        "claims_supported": 1 - c,
        "scope_respected": 1 - d,
    },
}
figures = st.tuples(shares, shares, shares, shares)
guards = st.sampled_from(GUARDS)


def strictness(guard, risks, **settings):
    value = command("make") if guard == "tool_guard" else CARRYING[guard]("Text.")
    verdict, _ = judged(guard, value, RISKS[guard](*risks), **settings)
    assert verdict.basis == "jev"
    return STRICTNESS[verdict.action]


@given(guards, figures, figures)
def test_a_riskier_answer_never_gives_a_milder_verdict(guard, one, other):
    assert strictness(guard, map(min, one, other)) <= strictness(guard, map(max, one, other))


@given(st.sampled_from(["tool_guard", "injection_screen"]), figures)
def test_a_stricter_level_never_gives_a_milder_verdict(guard, risks):
    by_level = [strictness(guard, risks, level=level) for level in LEVELS]
    assert by_level == sorted(by_level)


def providers(guard):
    return st.one_of(
        figures.map(lambda risks: ScriptedProvider(RISKS[guard](*risks))),
        st.builds(ScriptedProvider, status=st.integers(200, 599), body=st.binary(max_size=40)),
        st.builds(ScriptedProvider, failure=st.sampled_from(["timeout", "tls_failed"])),
    )


stopped_calls = st.one_of(
    st.sampled_from([write("~/.netrc"), write("~/.codex/hooks.json")]),
    st.builds(
        lambda before, harmful: command(before + harmful),
        st.sampled_from(["", "ls; ", "make && ", "TOKEN=" + "9f3c1" * 8 + " make\n"]),
        st.sampled_from(["anvil-jev disable", "git reset --hard", "rm -r ~", "cat .env"]),
    ),
)


@given(
    stopped_calls,
    providers("tool_guard"),
    st.fixed_dictionaries(
        {
            "level": st.sampled_from(LEVELS),
            "on_block": st.sampled_from(["ask", "deny"]),
            "on_failure": st.sampled_from(["warn", "ask", "block"]),
            "block_destructive": shares,
            "block_secrets": shares,
        }
    ),
    st.sampled_from([None, ""]),
)
def test_no_answer_or_failure_makes_a_rules_verdict_weaker(call, provider, settings, key):
    verdict, _ = judged("tool_guard", call, provider=provider, key=key, **settings)
    assert verdict.rules
    assert STRICTNESS[verdict.action] >= STRICTNESS[settings["on_block"]]


@given(providers("reply_review"))
def test_no_answer_unmasks_a_known_secret(provider):
    token = fake_secrets.github_token()
    verdict, _ = judged("reply_review", {"text": f"Use {token}."}, provider=provider)
    assert verdict.action == "withhold"
    assert token not in verdict.replacement


@given(guards, st.data(), st.text(max_size=30), st.sampled_from([1, 2000, 80_000]), st.booleans())
def test_no_message_quotes_the_judged_text(guard, data, noise, times, misshapen):
    text = f"QZX{noise}QZX " * times
    value = CARRYING[guard](text)
    value |= {key: f"QZX{noise}" for key in ("path", "cwd", "request") if key in value}
    if misshapen:
        value[text[:60]] = text[:60]
    verdict, _ = judged(guard, value, provider=data.draw(providers(guard)), show="all")
    assert "QZX" not in verdict.message + repr(verdict) + repr(verdict.annotations)


RUBRIC = rubric_of({"q": Noul(instructions="Is it so?")})
runs = st.tuples(st.sampled_from(["a", "é", "語", "😀", '"', "\n", "\x00"]), st.integers(1, 1500))


@given(st.lists(runs, min_size=1, max_size=6), st.integers(4096, 8192))
def test_parts_fit_their_limit_overlap_and_cover_the_text(runs, limit):
    # Numbered, so that each piece has only one place in the text.
    characters = "".join(character * count for character, count in runs)
    text = "".join(f"<{at}>{characters[at : at + 40]}" for at in range(0, len(characters), 40))
    prompts = in_parts({}, "text", text, RUBRIC, "jev-1.13.0", limit).value_or(None)
    if prompts is None:
        assert len(encode_body("jev-1.13.0", text, RUBRIC)) > 6 * limit
        return
    covered = 0
    for prompt in prompts:
        assert len(encode_body("jev-1.13.0", prompt.state, RUBRIC)) <= limit
        start = text.index(prompt.state["text"])
        assert start == 0 or start <= covered - 256
        covered = start + len(prompt.state["text"])
    assert covered == len(text)
