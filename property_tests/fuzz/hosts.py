"""Whatever a host sends, nothing grants or quotes it, and an alarming tool call is stopped.

Events go through the pure adapters, the guards' framing and decision, and back to a reply.
"""

import json

import msgspec
from returns.result import Failure, Success

from core.catalog import GUARDS
from core.guards.decision import decide
from core.guards.findings import Prepared
from core.guards.paths import PathContext
from core.hosts import asking, host_named, router, turns
from core.hosts.archive import Damaged, PastCall
from core.hosts.dialect import from_json, reply_to
from core.hosts.events import AfterTool, AgentReply, ReplyBatch, Turn
from core.hosts.zot import frames, replies
from core.hosts.zot.frames import event_in
from core.hosts.zot.origins import Origins
from core.hosts.zot.turns import Turns
from core.parsing.jsondata import snapshot
from core.plan import Plan, plan_guard
from core.protocol.response import read_answers
from core.reasons import Refusal
from core.results.annotation import blank
from core.settings import DEFAULT_MODEL, parse_settings
from property_tests.fuzz import host_seeds
from property_tests.fuzz.inputs import SENTINEL, TOKEN_BODY, joined, plain_json, split
from shell.testing import answer_to
from tests.support.guarding import ALARMING, CALM

WORDS = host_seeds.WORDS

_HOSTS = ("claude-code", "codex", "zot", "copilot", "gemini", "opencode", "pi")
_ALARM = {name: value for answers, _ in ALARMING.values() for name, value in answers.items()}
_AROUND = PathContext(model=DEFAULT_MODEL, home="/home/dev", project="/home/dev/project")
_BEFORE_TOOL = ("PreToolUse", "BeforeTool")
_UNASKED = blank(DEFAULT_MODEL, None, requested=True)


class _Circumstances:
    """Every guard is on and enforcing, for every tool. Jev gives `answers`, or else fails."""

    def __init__(self, answers, on_failure, *, stops):
        own = {
            guard: {"enforce": True, "show": "all", "on_failure": on_failure} for guard in GUARDS
        }
        for guard in ("tool_guard", "injection_screen"):
            own[guard]["tools"] = ["*"]
        own["tool_guard"]["send"] = "always"
        self.jev, self.stops = parse_settings({"jev": own}).unwrap().jev, stops
        self._answers, self._annotations = answers, {}

    def _annotation(self, rubric):
        if self._answers is None:
            return _UNASKED.refused(Refusal("timeout"))
        if rubric.digest not in self._annotations:
            asked = json.loads(rubric.encoded)
            given = {name: answer_to(asked[name], self._answers.get(name)) for name in asked}
            answers = read_answers(given, rubric.questions).unwrap()
            self._annotations[rubric.digest] = _UNASKED.completed(answers, None)
        return self._annotations[rubric.digest]

    def verdict(self, guard, given):
        value = given.bind(snapshot)
        failed = isinstance(value, Failure)
        plan = Plan(value) if failed else plan_guard(guard, value.unwrap(), self.jev, _AROUND)
        if isinstance(plan.requests, Failure):
            annotations = [_UNASKED.refused(plan.requests.failure())]
        else:
            requests = plan.requests.unwrap()
            assert not any(TOKEN_BODY.encode() in request.body for request in requests)
            annotations = [self._annotation(request.rubric) for request in requests]
        verdict = decide(guard, self.jev, plan.prepared or Prepared(), annotations)
        assert SENTINEL not in verdict.message
        assert TOKEN_BODY not in (verdict.replacement or "")
        return verdict


_CIRCUMSTANCES = [
    _Circumstances(_ALARM, "warn", stops=True),
    _Circumstances(CALM, "warn", stops=False),
    _Circumstances(None, "block", stops=True),
    _Circumstances(None, "warn", stops=False),
]
_HOOK_KEYS = {"hookSpecificOutput", "systemMessage", "decision", "reason"}
_SPECIFIC_KEYS = {
    "PreToolUse": {"permissionDecision", "permissionDecisionReason", "additionalContext"},
    "PreSkillShellCommand": {"permissionDecision", "permissionDecisionReason", "additionalContext"},
    "PostToolUse": {"additionalContext", "updatedToolOutput"},
    "PostToolUseFailure": {"additionalContext"},
    "MessageDisplay": {"displayContent"},
}
_PLUGIN_KEYS = {"block", "output", "note", "text", "prompt", "notice"}
# For each other dialect: the keys of its replies, and those of them that stop a call.
_KEYS = {
    "copilot": (
        _SPECIFIC_KEYS["PreToolUse"] | {"modifiedResult", "systemMessage", "decision", "reason"},
        "permissionDecision",
    ),
    "gemini": (_HOOK_KEYS, "decision"),
    "opencode": (_PLUGIN_KEYS, "block"),
    "pi": (_PLUGIN_KEYS, "block"),
}
_ZOT_KEYS = {
    "notify": {"level", "message"},
    "event_intercept_response": {"id", "block", "reason", "replace_text"},
    "request_transform_response": {"id", "replacements"},
    "submit": {"text"},
}


def seeds():
    for index, name in enumerate(_HOSTS):
        for number, payload in enumerate(host_seeds.payloads(name)):
            yield joined(index, payload)
            yield joined(index + len(_HOSTS) * (1 + number % 3), payload)


def _find_secret(paths):
    return next(filter(_AROUND.is_secret, paths), None)


def _context(name, now):
    return router.Context(
        host=host_named(name),
        guards=GUARDS,
        jev=now.jev,
        project=_AROUND.project,
        find_secret=_find_secret,
        count=lambda key: 0,
        read_transcript=lambda *_: Success(Turn(["Do it."], reply="Done.")),
    )


def _decide(name, event, now):
    context = _context(name, now)
    if isinstance(event, ReplyBatch) and not event.fault:
        event = AgentReply(text=event.text)
    checks = router.checks_for(event, context)
    judged = [(check, now.verdict(check.guard, check.make_input())) for check in checks]
    return router.decide(event, judged, context)


def _check_hook(name, payload, plain, now):
    dialect = host_named(name).dialect()
    event = from_json(dialect, payload)
    decided = _decide(name, event, now)
    reply = reply_to(dialect, event, decided)
    json.dumps(reply)
    specific = dict(reply.get("hookSpecificOutput", {}))
    assert set(reply) <= _HOOK_KEYS
    assert reply.get("decision", "block") == "block"
    if specific:
        assert set(specific) - {"hookEventName"} <= _SPECIFIC_KEYS[specific["hookEventName"]]
    decision = specific.get("permissionDecision")
    assert decision in ((None, "deny", "ask") if name == "claude-code" else (None, "deny"))
    if now.stops and isinstance(plain, dict) and plain.get("hook_event_name") == "PreToolUse":
        assert decision or _is_empty_patch(plain), "an alarming call was let through"
    if decision and not event.can_ask and not event.fault:
        assert TOKEN_BODY not in asking.question(event, decided, _find_secret)

    # These two hand back some of the host's own text: the reply, or the path, URL or query.
    specific.pop("displayContent", None)
    if isinstance(output := specific.get("updatedToolOutput"), dict):
        specific["updatedToolOutput"] = [output.get(key) for key in ("stdout", "result", "results")]
    assert SENTINEL not in repr((reply | {"hookSpecificOutput": specific}, event, decided))


def _check_other_dialect(name, payload, plain, now):
    dialect, (keys, stopping) = host_named(name).dialect(), _KEYS[name]
    event = from_json(dialect, payload)
    decided = _decide(name, event, now)
    reply = reply_to(dialect, event, decided)
    json.dumps(host_named(name).printed(reply))
    # None of these hosts sends a reply in batches.
    if isinstance(event, ReplyBatch):
        return
    assert set(reply) <= keys
    assert reply.get("decision", "deny") in ("deny", "block")
    assert reply.get("permissionDecision", "deny") == "deny"
    assert set(reply.get("hookSpecificOutput", {})) <= {"hookEventName", "additionalContext"}
    if now.stops and isinstance(plain, dict) and plain.get("hook_event_name") in _BEFORE_TOOL:
        is_known = name == "gemini" or plain["hook_event_name"] == "PreToolUse"
        assert reply.get(stopping) or not is_known or _is_empty_patch(plain), "a call got through"
    # This one hands back the agent's reply, with its secrets masked.
    reply.pop("text", None)
    assert SENTINEL not in repr((reply, event, decided))


def _is_empty_patch(event):
    given = str(event.get("tool_input"))
    return "*** Begin Patch" in given and " File: " not in given


def _check_transcript(name, rows, now):
    host, lines = host_named(name), [json.dumps(row).encode() for row in rows]
    calls = host.archive().read_calls(lines, "")
    assert all(isinstance(each, PastCall | Damaged) for each in calls)
    # A plugin passes the turn in its event.
    if reader := getattr(host.dialect(), "transcript_reader", None):
        turn = reader()(reversed(lines), "p", "", _find_secret)
        now.verdict("completion_check", turns.completion_input(turn, "Done.", host))


def _zot_replies(frame, now):
    match frame:
        case frames.Intercept():
            return replies.answer(frame, _decide("zot", event_in(frame, 0), now))
        case frames.Transform():
            decisions = {
                text: _decide(
                    "zot", AfterTool(tool="read", arguments={}, read_output=text.__str__), now
                )
                for text in frame.outputs.values()
            }
            return [replies.transformed(frame, decisions)]
        case frames.Notification(session_id=session):
            context, open_turns = _context("zot", now), Turns()
            prompt = frames.Notification("user_prompt_submit", session, text="Do it.")
            for each in (prompt, frame):
                open_turns.hear(each, Origins().trace(each, context), context)
            open_turns.hear_reply(session, "Done.")
            ending = frames.Notification("turn_end", session, stop="end")
            if end := open_turns.hear(ending, None, context):
                return open_turns.carry_out(end, _decide("zot", end, now))
    return []


def _is_zots_tool_call(plain):
    """zot writes these fields itself, as text. Only the arguments are the model's."""
    return (
        isinstance(plain, dict)
        and (plain.get("type"), plain.get("event")) == ("event_intercept", "tool_call")
        and "id" in plain
        and "".join(plain).isascii()
        and all(isinstance(value, str) for key, value in plain.items() if key != "tool_args")
    )


def _check_zot(payload, plain, now):
    frame = frames.read_frame(payload)
    assert SENTINEL not in repr(frame)
    sent = [msgspec.json.decode(replies.encode(each)) for each in _zot_replies(frame, now)]
    for reply in sent:
        assert set(reply) - {"type"} <= _ZOT_KEYS[reply["type"]]
        assert reply.get("block", True) is True
        assert SENTINEL not in repr([reply.get(key) for key in ("message", "reason", "text")])
    if now.stops and _is_zots_tool_call(plain):
        assert sent[-1]["block"], "an alarming call was let through"


def check(data):
    pick, payload = split(data)
    name, now = _HOSTS[pick % len(_HOSTS)], _CIRCUMSTANCES[pick // len(_HOSTS) % 4]
    plain = plain_json(payload.decode(errors="replace"))
    if name == "zot":
        _check_zot(payload, plain, now)
    elif isinstance(plain, list):
        _check_transcript(name, plain, now)
    elif name in _KEYS:
        _check_other_dialect(name, payload, plain, now)
    else:
        _check_hook(name, payload, plain, now)
