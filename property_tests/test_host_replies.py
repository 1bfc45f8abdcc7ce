"""Over all events and verdicts, no reply to Claude Code or Codex grants anything."""

import json
from typing import get_args

from hypothesis import given, settings
from hypothesis import strategies as st

from core.catalog import GUARDS
from core.guards.findings import STRICTNESS, Action
from core.guards.verdict import Verdict
from core.hosts import patches
from core.hosts.calls import Write
from core.hosts.decisions import combine
from core.hosts.dialect import reply_to
from tests.support.hooking import (
    CODEX,
    HOSTS,
    alarmed,
    all_captured,
    configure,
    decision,
    dialect_of,
    event_of,
    hook,
)

values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(st.characters(), max_size=8),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(["command", "file_path", "content", "type", "text", "stdout"]), inner
        )
    ),
    max_leaves=6,
)
verdicts = st.builds(
    Verdict,
    guard=st.sampled_from(GUARDS),
    action=st.sampled_from(get_args(Action)),
    message=st.text(min_size=1),
    annotations=st.just(()),
    figures=st.just({}),
    shown=st.booleans(),
)


@st.composite
def hosts_and_events(draw):
    """A captured event, with up to two fields changed to anything."""
    host = draw(st.sampled_from(HOSTS))
    event = draw(st.sampled_from(list(all_captured(host).values())))
    return host, event | draw(st.dictionaries(st.sampled_from(list(event)), values, max_size=2))


def assert_grants_nothing(host, name, reply):
    specific = reply.get("hookSpecificOutput", {"hookEventName": name})
    keys = {*reply, *specific} - {"systemMessage", "hookSpecificOutput", "hookEventName"}
    assert specific["hookEventName"] == name
    if name == "PreToolUse" and keys:
        assert keys - {"additionalContext"} == {"permissionDecision", "permissionDecisionReason"}
        assert decision(reply) in (["deny"] if host == CODEX else ["ask", "deny"])
        assert specific["permissionDecisionReason"]
    elif "decision" in keys:
        assert (keys, reply["decision"]) == ({"decision", "reason"}, "block")
        assert name in ("Stop", "SubagentStop", "PostToolUse")
    else:
        assert keys <= {"additionalContext", "updatedToolOutput", "displayContent"}


@settings(max_examples=400)
@given(hosts_and_events(), st.lists(st.tuples(verdicts, st.none() | st.integers(1, 9)), max_size=4))
def test_no_verdicts_make_a_reply_that_grants(case, judged):
    host, event = case[0], event_of(*case)
    combined = combine(judged)
    reply = reply_to(dialect_of(host), event, combined)
    assert_grants_nothing(host, event.payload.hook_event_name, reply)
    assert all(STRICTNESS[combined.action] >= STRICTNESS[each.action] for each, _ in judged)
    if event.payload.hook_event_name == "PreToolUse" and combined.action in ("ask", "deny"):
        assert decision(reply)


@settings(max_examples=300)
@given(hosts_and_events(), st.sampled_from([alarmed(*GUARDS), alarmed(failure="timeout")]))
def test_the_hook_answers_any_event_without_an_error_of_its_own(case, provider):
    host, fields = case
    configure(*GUARDS, injection_screen={"tools": ["*"]})
    reply = hook(host, fields, provider)
    assert_grants_nothing(host, event_of(host, fields).payload.hook_event_name, reply)
    assert "anvil-jev failed" not in json.dumps(reply)
    assert "error of its own" not in json.dumps(reply)


lines = st.text(st.characters(exclude_characters="\r\n")) | st.just("*** End Patch")


@given(st.lists(st.lists(lines, max_size=4), min_size=1, max_size=4))
def test_no_added_line_is_lost_from_a_patch_or_taken_for_a_header(files):
    sections = [
        "\n".join([f"*** Add File: {number}", *(f"+{line}" for line in content)])
        for number, content in enumerate(files)
    ]
    changes = patches.parse("\n".join(["*** Begin Patch", *sections, "*** End Patch"])).unwrap()
    assert changes == tuple(
        Write(str(number), "".join(f"{line}\n" for line in content))
        for number, content in enumerate(files)
    )
