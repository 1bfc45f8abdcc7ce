"""An outage follows `on_failure`. A failure that the content caused cannot buy a pass."""

import pytest

import shell
from core.catalog import GUARDS
from shell.testing import ScriptedProvider, Spies, enabling
from tests.support import fake_secrets
from tests.support.guarding import CARRYING, action, command, consenting, edit, judged, write


def firewall():
    return ScriptedProvider(status=403, body=b"<html>Blocked</html>")


OUTAGES = [
    {"failure": "timeout"},
    {"failure": "dns_failed"},
    {"status": 429},
    {"status": 500},
    {"status": 401},
    {"body": b'{"answers": {}}'},
]


@pytest.mark.parametrize("outage", OUTAGES, ids=str)
@pytest.mark.parametrize("guard", GUARDS)
def test_by_default_an_outage_stops_nothing(guard, outage):
    effects = Spies(ScriptedProvider(**outage)).effects
    verdict = shell.check(
        guard, CARRYING[guard]("Text."), config=consenting(guard), effects=effects
    )
    observing = guard in ("injection_screen", "completion_check")
    assert (verdict.action, verdict.basis) == ("none" if observing else "warn", "failure_policy")
    assert verdict.annotations[0].reason in verdict.message


@pytest.mark.parametrize(
    ("guard", "policy", "expected"),
    [
        ("tool_guard", "ask", "ask"),
        ("tool_guard", "block", "deny"),
        ("reply_review", "block", "withhold"),
        ("injection_screen", None, "withhold"),
        ("injection_screen", "warn", "warn"),
        ("prose_check", "block", "deny"),
        ("completion_check", "warn", "warn"),
        ("completion_check", "block", "warn"),
    ],
)
def test_each_failure_policy(guard, policy, expected):
    settings = {"on_failure": policy} if policy else {}
    outage = ScriptedProvider(failure="timeout")
    verdict, _ = judged(guard, CARRYING[guard]("Text."), provider=outage, **settings)
    assert verdict.action == expected
    assert verdict.hides_all == (expected == "withhold")
    rejected = (guard, policy) == ("completion_check", "block")
    assert ("rejected as unverified" in verdict.message) is rejected


@pytest.mark.parametrize(("padding", "expected"), [(24 * 1024, "none"), (24 * 1024 + 1, "ask")])
def test_a_command_padded_past_the_limit_asks(padding, expected):
    verdict, sent = judged("tool_guard", command("make".ljust(padding)))
    assert (verdict.action, len(sent)) == (expected, expected == "none")


@pytest.mark.parametrize(
    "call",
    [
        command("é" * (12 * 1024 + 1)),
        command("\x01" * 8000),
        command("x" * 2_000_000),
        command("make", cwd="/" + "d" * 40_000),
        write("/etc/motd", "x" * 600_000),
        {"tool": "shell", "cwd": "/srv"},
        {"tool": "shell", "cwd": "/srv", "command": ["make"]},
        {**command("make"), "path": "x"},
        "make",
    ],
    ids=range(9),
)
def test_a_call_that_cannot_be_sent_asks(call):
    verdict, sent = judged("tool_guard", call)
    assert (verdict.action, verdict.basis, sent) == ("ask", "failure_policy", [])


@pytest.mark.parametrize("provider", [firewall, lambda: ScriptedProvider(status=422)])
def test_a_command_that_the_provider_refuses_asks(provider):
    assert action("tool_guard", command("make"), provider=provider()) == "ask"
    assert action("tool_guard", command("make"), provider=provider(), on_failure="block") == "deny"


@pytest.mark.parametrize("change", [write, edit])
def test_only_a_change_inside_the_project_is_excused_a_firewall_refusal(change):
    assert action("tool_guard", change("src/a.py"), provider=firewall()) == "warn"
    assert action("tool_guard", change("../a.py"), provider=firewall()) == "ask"
    assert action("tool_guard", change("a.py"), provider=firewall(), on_failure="block") == "deny"


def test_the_project_is_the_hosts_and_not_the_calls_own_folder():
    call, situation = write("hosts", cwd="/etc"), shell.Situation(project="/srv/shop")
    assert action("tool_guard", call, provider=firewall(), situation=situation) == "ask"


def test_a_command_that_holds_the_api_key_asks_and_is_not_sent():
    key = fake_secrets.noise(30)
    verdict, sent = judged("tool_guard", command(f"make {key}"), key=key)
    assert (verdict.action, sent) == ("ask", [])


@pytest.mark.parametrize("text", ["make \ud800", "make \x00", "make \udc00\ud800 \x7f\u2028"])
def test_text_that_an_agent_can_really_produce_is_judged(text):
    for call in (command(text), write(text, text), command("make", cwd=text)):
        verdict, sent = judged("tool_guard", call)
        assert (verdict.action, verdict.basis, len(sent)) == ("none", "jev", 1)


@pytest.mark.parametrize(
    ("config", "key", "named"),
    [
        (enabling("tool_guard"), "key", "allow_export=True"),
        ({**consenting("tool_guard"), "llm_allow_api": False}, "key", "set `llm_allow_api`"),
        (consenting("tool_guard"), "", "no key"),
    ],
)
def test_a_guard_that_lacks_a_permission_or_a_key_says_what_is_missing(config, key, named):
    spies = Spies(key=key)
    verdict = shell.check("tool_guard", command("make"), config=config, effects=spies.effects)
    # Leaving out a permission is a choice, and leaving out the key is a fault.
    expected = ("none", "local") if key else ("warn", "failure_policy")
    assert (verdict.action, verdict.basis) == expected
    assert verdict.annotations[0].reason in verdict.message
    assert named in verdict.annotations[0].hint
    assert not spies.transport.calls


def test_local_rules_hold_through_an_outage_and_the_outage_is_still_told():
    outage = ScriptedProvider(failure="timeout")
    verdict, _ = judged("tool_guard", write("~/.netrc"), provider=outage)
    assert (verdict.action, verdict.basis) == ("ask", "local")
    assert verdict.trouble.reason == "timeout"


def test_an_oversized_write_inside_the_project_follows_the_policy_and_keeps_local_rules():
    assert action("tool_guard", write("data.txt", "x" * 600_000)) == "warn"
    assert action("tool_guard", edit("data.txt", "x" * 300_000, "y" * 300_000)) == "warn"
    assert action("tool_guard", write(".mcp.json", "x" * 600_000)) == "ask"


@pytest.mark.parametrize("outage", [{"failure": "timeout"}, {"status": 429}], ids=str)
def test_an_outage_that_padding_could_have_caused_is_no_pass(outage):
    def at(call, **options):
        return action("tool_guard", call, provider=ScriptedProvider(**outage), **options)

    crowded, long = shell.Situation(crowded=True), "word " * 10_000
    assert at(write("/etc/motd")) == "warn"
    assert at(write("/etc/motd"), situation=crowded) == at(write("/etc/motd", long)) == "ask"
    assert at(write("a.py"), situation=crowded) == at(write("a.py", long)) == "warn"


def test_a_plain_outage_stays_a_warning_in_a_crowd():
    outage, crowded = ScriptedProvider(status=503), shell.Situation(crowded=True)
    assert action("tool_guard", write("/etc/motd"), provider=outage, situation=crowded) == "warn"


def test_a_reply_that_holds_the_api_key_is_withheld_whole():
    key = fake_secrets.noise(30)
    reply = {"text": f"I used {key} and {fake_secrets.github_token()}."}
    verdict, sent = judged("reply_review", reply, key=key)
    assert (verdict.action, verdict.replacement, sent) == ("withhold", verdict.message, [])
