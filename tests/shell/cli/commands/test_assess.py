import json
import subprocess
import sys
import threading

import pytest

from shell.testing import ScriptedProvider, Spies
from tests.support.changes import World
from tests.support.cli import ROOT, cli
from tests.support.fake_secrets import github_token, private_key_block, private_key_lines
from tests.support.transport_calls import LONG

EXAMPLE = ROOT / "docs/examples/prd.md"


@pytest.fixture(autouse=True)
def world(tmp_path, monkeypatch):
    world = World(tmp_path, monkeypatch)
    monkeypatch.setenv("ANVIL_JEV_CONFIG", str(world.config))
    return world


@pytest.fixture
def prd(tmp_path):
    def write(*criteria):
        path = tmp_path / "prd.md"
        path.write_text("\n- ".join(["# Acceptance criteria", *criteria]), "utf-8")
        return path

    return write


def assess(path, *words, provider=None, spies=None):
    effects = (spies or Spies(provider)).effects
    return cli("assess", "--file", path, "--allow-export", *words, effects=effects)


def sent(provider):
    return [
        [each["text"] for each in request["state"]["criteria"]] for request in provider.requests
    ]


def test_each_criterion_stands_under_its_story_weakest_first():
    provider = ScriptedProvider(
        {"c1_success": 2, "c2_success": 1.6, "c2_failure": 0.9, "c3_failure": 0.4}
    )
    ran = assess(EXAMPLE, provider=provider)
    lines = [" ".join(line.split()) for line in ran.out.splitlines()]
    assert lines[0] == "Jev advisory | prd_review | jev-1.13.0 | completed | not proof or approval"
    assert lines[2:7] == [
        "Email a link to large exports",
        "Line 20: not observable (0.0 of 2); covers failure: no (0%)",
        "Given an export of over 50,000 orders When it finishes Then the owner gets one email "
        "with a link that expires after 24 hours",
        "",
        "Order export",
    ]
    assert lines[7:12:2] == [
        "Line 12: not observable (0.0 of 2); covers failure: no (40%)",
        "Line 11: observable (1.6 of 2); covers failure: yes (90%)",
        "Line 9: observable (2.0 of 2); covers failure: no (0%)",
    ]
    assert "Acceptance criteria (lines 7, 18)" in lines
    assert "Shop owners" not in str(provider.requests)
    assert "mail tests" not in str(provider.requests)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_gives_the_same_criteria(tmp_path, encoding):
    path = tmp_path / "prd.md"
    path.write_text(EXAMPLE.read_text(), encoding, newline="\r\n")
    assert assess(path, "--json").data["criteria"] == assess(EXAMPLE, "--json").data["criteria"]


def test_many_criteria_take_as_many_requests_as_they_need(prd):
    def by_number(request):
        criteria = request["state"]["criteria"]
        return {f"{each['id']}_failure": int(each["text"][5:]) / 1000 for each in criteria}

    provider = ScriptedProvider(by_number)
    data = assess(prd(*(f"Case {n}" for n in range(300))), "--json", provider=provider).data
    assert sorted(map(len, sent(provider))) == [12] + [16] * 18
    assert (data["request_count"], data["complete"]) == (19, True)
    found = [(each["line"], each["text"], each["failure"]) for each in data["criteria"]]
    assert found == [(n + 2, f"Case {n}", n / 1000) for n in range(300)]


@pytest.mark.parametrize(
    "text",
    ["語" * 4000, '"\\' * 2000 + "x", "x://u:pw1@h " * 330],
    ids=["wide", "escaped", "masked"],
)
def test_requests_are_sized_as_they_are_sent(prd, text):
    spies = Spies()
    data = assess(prd(*[text] * 8), "--json", spies=spies).data
    assert [each["success"] for each in data["criteria"]] == [0.0] * 8
    sizes = [len(call[2]) for call in spies.transport.calls]
    assert max(sizes) <= 32 * 1024 < sum(sizes)


def test_an_over_long_criterion_does_not_sink_the_others(prd):
    provider = ScriptedProvider()
    ran = assess(prd("Before.", "word " * 1000, "After."), provider=provider)
    assert sent(provider) == [["Before.", "After."]]
    assert "over 4,096 characters" in ran.out
    assert "2 of 3 assessed" in ran.out


@pytest.mark.parametrize("words", [(), ("--json",), ("--preview",), ("--preview", "--json")])
def test_secrets_are_masked_on_the_screen_as_in_the_request(prd, words):
    provider = ScriptedProvider()
    path = prd(f"Use **{github_token()}**.", f"Sign with\n{private_key_block()}")
    everything = assess(path, *words, provider=provider).out + str(provider.requests)
    assert "github_token" in everything
    assert not any(secret in everything for secret in (github_token(), *private_key_lines()))


def test_the_typesafe_key_is_neither_sent_nor_shown(prd):
    spies = Spies(key="zqx-plain-words-0000")
    ran = assess(prd("Try zqx-plain-words-0000 first."), "--json", spies=spies)
    assert (spies.counts["transport"], "zqx" in ran.out) == (0, False)


def test_a_criterion_cannot_drive_the_terminal(prd):
    out = assess(prd("[bold]x[/bold] \x1b]0;title\x07")).out
    assert "[bold]x[/bold] \\x1b]0;title\\x07" in out


def test_a_failed_request_invents_no_finding(prd):
    provider = ScriptedProvider(status=429)
    (criterion,) = assess(prd("One."), "--json", provider=provider).data["criteria"]
    assert (criterion["success"], criterion["failure"]) == (None, None)
    assert "unavailable (rate_limited) | request sent" in assess(prd("One."), provider=provider).out


def test_an_edit_meanwhile_stops_the_requests_not_yet_sent(prd):
    path = prd(*["One."] * 16 * 18)
    together = threading.Barrier(16, lambda: prd("Other."))
    data = assess(
        path, "--json", provider=ScriptedProvider(during=lambda: together.wait(LONG))
    ).data
    assert (data["complete"], data["request_count"], data["input_count"]) == (False, 16, 18)
    assert {each["success"] for each in data["criteria"]} == {None}


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"# Goals\n- One.", "no acceptance criteria"), (b"caf\xe9 au lait", "UTF-8"), (None, "read")],
)
@pytest.mark.parametrize("words", [(), ("--preview",)])
def test_a_file_with_nothing_to_assess_is_an_error(tmp_path, content, cause, words):
    path, spies = tmp_path / "prd.md", Spies()
    if content:
        path.write_bytes(content)
    ran = assess(path, "--json", *words, spies=spies)
    assert (ran.code, ran.json["error"]["code"], spies.counts["transport"]) == (
        1,
        "invalid_input",
        0,
    )
    assert cause in ran.json["error"]["message"]


def test_a_preview_needs_no_enablement_and_is_what_is_sent(world):
    spies, hostile = Spies(), Spies(hostile=True)
    assess(EXAMPLE, spies=spies)
    world.switch_off()
    bodies = assess(EXAMPLE, "--preview", "--json", spies=hostile).data["bodies"]
    assert bodies == [call[2].decode() for call in spies.transport.calls]
    assert hostile.untouched


def test_without_consent_it_reads_nothing_and_points_to_the_preview():
    spies = Spies(hostile=True)
    assert "--preview" in cli("assess", "--file", EXAMPLE, effects=spies.effects).out
    assert spies.untouched


@pytest.mark.parametrize("change", ["switch_off", "disable_the_capability"])
def test_while_off_it_opens_no_prd_and_imports_no_parser(world, change):
    getattr(world, change)()
    program = """
import sys
from shell.cli.main import main
opened = []
sys.addaudithook(lambda event, arguments: event == "open" and opened.append(str(arguments[0])))
main(["assess", "--file", sys.argv[1], "--allow-export", "--json"])
assert sys.argv[1] not in opened and "markdown_it" not in sys.modules
"""
    out = subprocess.check_output([sys.executable, "-c", program, EXAMPLE], text=True)
    assert json.loads(out)["data"]["status"] == "disabled"


@pytest.mark.parametrize("gap", ["\n  ", "\n\n  "])
def test_joining_lines_does_not_hide_a_secret_from_masking(prd, gap):
    provider = ScriptedProvider()
    ran = assess(
        prd(gap.join(["Login works with:", "password: swordfish", "user: ann"])), provider=provider
    )
    assert "[masked:password]" in json.dumps(provider.requests)
    assert "swordfish" not in json.dumps(provider.requests)
    assert "password: swordfish" in ran.out


def test_a_section_that_gave_nothing_is_named_and_can_be_read(tmp_path):
    path, provider = tmp_path / "prd.md", ScriptedProvider()
    path.write_text("## Story 1\nAC1: One.\n## Story 2\n### Proof\n- Two.")
    data = assess(path, "--json").data
    assert data["criteria"][0]["story"] == {"line": 1, "title": "Story 1"}
    assert data["sections"] == [{"line": 1, "title": "Story 1", "criteria": 1}]
    assert 'Line 3: the story "Story 2"' in assess(path).out
    assert 'Line 4: the section "Proof"' in assess(path, "--preview").out
    assert assess(path, "--json", "--section", "proof", provider=provider).data["gaps"] == []
    assert sent(provider) == [["AC1: One.", "Two."]]


@pytest.mark.parametrize("words", [(), ("--json",), ("--preview",)])
def test_a_title_is_masked_and_never_sent(tmp_path, words):
    path, provider = tmp_path / "prd.md", ScriptedProvider()
    path.write_text(f"## Story 1 {github_token()}\nAC1: One.\n## Story 2 {github_token()}")
    assert github_token() not in assess(path, *words, provider=provider).out
    assert "Story" not in str(provider.requests)
