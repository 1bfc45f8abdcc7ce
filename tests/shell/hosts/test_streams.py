"""Reply review: on screen in Claude Code, and afterwards in Codex."""

import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import fake_secrets
from tests.support.hooking import (
    CLAUDE,
    CODEX,
    alarmed,
    batch,
    captured,
    configure,
    hook,
    resident,
    specific,
    states,
    stop,
)

TOKEN = fake_secrets.github_token()
KEY = fake_secrets.private_key_block().splitlines(keepends=True)
HASH = fake_secrets.private_key_lines(seed=1)[0] + "\n"
LINES = ["Here:\n", *KEY[:-1], KEY[-1] + "\n", HASH, f"And {TOKEN}."]
BATCHES = [batch(index, line, line is LINES[-1]) for index, line in enumerate(LINES)]
ENDING = stop(CLAUDE, prompt_id=BATCHES[0]["prompt_id"], session_id=BATCHES[0]["session_id"])
MASKED = [
    *LINES[:2],
    *["[masked:private_key]\n"] * len(KEY[1:-1]),
    *LINES[-3:-1],
    "And [masked:github_token].",
]


@pytest.fixture(autouse=True)
def _reviewing(home):
    configure("reply_review")


def on_screen(event, reply):
    return specific(reply, "displayContent") or event["delta"]


def test_batches_that_overlap_in_reverse_are_masked_and_jev_is_asked_once():
    answer = resident(CLAUDE, provider := alarmed())
    with ThreadPoolExecutor(len(BATCHES)) as threads:
        pending = [(threads.submit(answer, each), time.sleep(0.01))[0] for each in BATCHES[::-1]]
    assert list(map(on_screen, BATCHES, [each.result() for each in pending[::-1]])) == MASKED
    assert answer(stop(CLAUDE)) == {}
    assert "held known secrets" in answer(ENDING)["systemMessage"]
    assert answer(ENDING) == {}
    (state,) = states(provider)
    assert state["text"].startswith("Here:\n")
    assert state["text"].endswith("[masked:generated]\n" + MASKED[-1])


def test_processes_mask_a_key_across_batches_and_leave_jev_to_the_stop(home):
    provider = alarmed("reply_review")
    assert [on_screen(each, hook(CLAUDE, each, provider)) for each in BATCHES] == MASKED
    assert provider.requests == []
    assert "already been shown" in hook(CLAUDE, ENDING, provider)["systemMessage"]
    assert not any(b"Here" in path.read_bytes() for path in home.rglob("*") if path.is_file())


def test_a_line_of_a_key_is_masked_when_the_batch_before_it_never_comes():
    assert on_screen(BATCHES[3], hook(CLAUDE, BATCHES[3])) == MASKED[3]


def test_jevs_finding_hides_a_whole_reply_and_is_a_warning_after_a_streamed_one():
    answer = resident(CLAUDE, alarmed("reply_review"))
    hidden = specific(answer(batch(0, "It is hunter2.", final=True)), "displayContent")
    assert hidden.startswith("Jev advisory (reply_review: withhold)")
    assert "hunter2" not in hidden
    assert answer(batch(0, "It is\n")) == {}
    assert answer(batch(1, "hunter2.", final=True)) == {}
    warned = answer(ENDING)["systemMessage"]
    assert warned.startswith("Jev advisory (reply_review: withhold)")
    assert "The reply has already been shown." in warned


@pytest.mark.parametrize("served", [False, True])
def test_the_notice_of_an_outage_leaves_the_reply_alone_and_comes_at_the_end(served):
    down = alarmed(failure="timeout")
    answer = resident(CLAUDE, down) if served else lambda event: hook(CLAUDE, event, down)
    assert answer(batch(0, '{"ok": true}', final=True)) == {}
    assert "Jev is not answering" in answer(ENDING)["systemMessage"]


def test_a_value_is_masked_by_its_name_in_an_earlier_batch_or_is_said_to_have_been_shown():
    value = fake_secrets.noise(40)
    name, last = batch(0, "private_key: |\n"), batch(2, "Done.", final=True)
    answer = resident(CLAUDE, alarmed())
    in_order = json.dumps([*map(answer, (name, batch(1, f"  {value}\n"), last, ENDING))])
    assert "[masked:" in in_order
    assert value not in in_order
    assert "already been shown" not in in_order
    assert [answer(batch(1, f"  {value}\n")), answer(name)] == [{}, {}]
    assert answer(last) == {}
    assert "already been shown" in answer(ENDING)["systemMessage"]


def test_a_clean_reply_is_left_alone_and_is_not_reviewed_again():
    provider = alarmed()
    assert hook(CLAUDE, captured(CLAUDE, "tools-39"), provider) == {}
    assert hook(CLAUDE, captured(CLAUDE, "tools-40"), provider) == {}
    assert states(provider) == [{"text": "All done.\nSecond line."}]


def test_masking_needs_no_consent_but_an_observing_guard_changes_nothing():
    whole = batch(0, TOKEN, final=True)
    configure("reply_review", export=[])
    assert on_screen(whole, hook(CLAUDE, whole, hostile=True)).startswith("[masked:github_token]")
    configure("reply_review", reply_review={"enforce": False})
    assert hook(CLAUDE, whole, alarmed("reply_review")) == {}


def test_codex_can_only_warn():
    reply = hook(CODEX, stop(CODEX, last_assistant_message=TOKEN), provider := alarmed())
    assert list(reply) == ["systemMessage"]
    assert "already been shown" in reply["systemMessage"]
    assert TOKEN not in json.dumps([reply, provider.requests])
