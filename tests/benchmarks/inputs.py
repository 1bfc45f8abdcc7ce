"""Inputs that differ with their seed and repeat with it, so that contenders get the same ones."""

import json
import random
import sysconfig
import uuid
from functools import cache
from pathlib import Path

from tests.support.samples import entity, sample

_PROSE = """\
The release went out on Tuesday morning, a day later than we had planned.
Most customers noticed nothing, although two wrote in to ask why the invoice page looked different.
After the upgrade, the nightly export took 14 minutes instead of the usual 9.
Nobody could say at first whether the slowdown came from the database or from the new report.
Support has asked for a clearer message when someone forgets a password.
The key question is whether drafts survive when the browser is closed halfway through an edit.
We tried it on three laptops and an old tablet, and the draft came back every time.
There is one exception: attachments over 25 MB are dropped without any warning.
The warehouse closes at 17:30, so orders placed after that are packed the next day.
A reviewer pointed out that the summary says "all tests pass" while two of them were skipped.
It's not obvious that this matters, but it would be better to say so plainly.
The café on the ground floor uses the same booking system, and it reported no trouble.
Please read the notes at https://example.com/handbook/releases before changing the schedule.
If the payment fails, the basket is kept for a week and the customer gets one reminder.
Search results are sorted by date (newest first), which surprises people who expect relevance.
The team agreed to keep the old form available until the end of March.
Sessions expire after an hour, and signing in again returns you to the page you were reading.
How long should we keep the delivery records once an account has been closed?
Legal thinks that six years is enough; finance would prefer seven.
The migration copied 48,210 rows and left the original table untouched.
Rain delayed the engineers — the second site was not connected until Friday.
Each store sends its totals at midnight, and the regional office checks them by hand.
That check found a rounding error of about 0.3% in prices that include tax.
We have corrected the formula, though last quarter's statements still need to be reissued.
New staff say that the guide is helpful but assumes too much about the stock system.
A shorter version with pictures is being written, and should be ready next month.
The monitor showed a healthy service throughout, because it only asks for the home page.
Restarting the worker cleared the queue within a few minutes.
No data was lost, and the delayed messages were delivered in their original order.
Next time we will rehearse the change on a copy and tell the help desk beforehand.
""".splitlines()
_CJK = (
    "新版本在周二上午发布，比原计划晚了一天。",
    "升级之后，夜间导出用了十四分钟，而平时只需要九分钟。",
    "如果付款失败，购物车会保留一周，客户会收到一次提醒。",
    "ワーカーを再起動すると、数分でキューが空になりました。",
    "検索結果は日付の新しい順に並んでいます。",
    "데이터는 손실되지 않았고 메시지는 순서대로 전달되었습니다.",
)
_LOGS = (
    "INFO  http method=GET path=/api/orders/{n} status=200 duration_ms={m} request_id={id}",
    "INFO  auth user={n} session refreshed, token expires in {m}s",
    "WARN  pool connections={m} waiting={n} host=db.internal:5432",
    'ERROR worker job={id} failed: TimeoutError("no reply after {m} ms")',
    'DEBUG cache {{"key": "orders:{n}", "hit": false, "bytes": {m}}}',
    "INFO  fetch https://example.com/feed?page={m} -> 304 Not Modified",
)
_MODULES = ("argparse", "http/client", "json/decoder", "logging/handlers", "netrc", "shutil")
_COMMANDS = (
    "python -m pytest tests/test_orders.py -k 'refund and not slow' --maxfail={n}",
    "git add src/billing && git commit -m 'Round tax once, for ticket {n}'",
    "npm run build -- --mode staging --out-dir build/{n}",
    "docker compose logs --tail {n} worker | grep -i timeout",
    "sed -i 's/retries = 3/retries = {n}/' config/worker.ini",
    "make migrate VERSION={n} && make test",
)


def _fill(size, piece):
    pieces, length = [], 0
    while length < size:
        pieces.append(piece())
        length += len(pieces[-1].encode())
    return "".join(pieces).encode()[:size].decode(errors="ignore")


@cache
def _source_lines():
    library = Path(sysconfig.get_path("stdlib"))
    text = "".join((library / f"{name}.py").read_text("utf-8") for name in _MODULES)
    return text.splitlines(keepends=True)


def _code(rng):
    start = rng.randrange(len(lines := _source_lines()))
    return "".join(lines[start : start + 120])


def _log_line(rng):
    clock = ":".join(f"{rng.randrange(most):02}" for most in (24, 60, 60))
    id_ = uuid.UUID(int=rng.getrandbits(128))
    line = rng.choice(_LOGS).format(n=rng.randrange(99_999), m=rng.randrange(999), id=id_)
    return f"2026-03-04T{clock}Z {line}\n"


KINDS = {
    "prose": lambda rng: " ".join(rng.sample(_PROSE, 4)) + "\n\n",
    "code": _code,
    "logs": _log_line,
    "CJK": lambda rng: rng.choice(_CJK),
    "one letter": lambda _: "a" * 1000,
    "one sign": lambda _: "=" * 1000,
    "spaces": lambda _: " " * 1000,
}


def text(kind, size, seed=0):
    """`size` bytes of UTF-8, never blank."""
    rng = random.Random(repr((size, seed)))
    return _fill(size - 1, lambda: KINDS[kind](rng)) + "."


def _passages(kind, size, seed, field="text"):
    """As few as can hold `size` bytes."""
    count = -(-size // 4000)
    return [{"id": f"p{n}", field: text(kind, size // count, (seed, n))} for n in range(count)]


def source(capability, kind, size, seed=0):
    """A valid input for a capability or guard, which carries `size` bytes of text."""
    match capability:
        case "prd_review":
            changes = {"criteria": _passages(kind, size, seed)}
        case "context_ranking":
            changes = {"candidates": _passages(kind, size, seed)}
        case "skill_suggestion":
            changes = {"candidates": _passages(kind, size, seed, "description")}
        case "browser_element_resolution":
            labels = [text(kind, 1000, (seed, n)) for n in range(size // 1000)]
            changes = {"entities": [entity(f"e-{n}", each) for n, each in enumerate(labels)]}
        case "judge":
            changes = {"state": {"ticket": text(kind, size, seed)}}
        case "completion_check":
            results = _passages(kind, size, seed)
            changes = {
                "evidence": [{"tool": "shell", "text": r["text"], "ok": True} for r in results]
            }
        case _:
            changes = {_TEXT_FIELDS.get(capability, "text"): text(kind, size, seed)}
    return sample(capability, **changes)


_TEXT_FIELDS = {
    "evidence_triage": "observation",
    "incident_triage": "observation",
    "proof_contracts": "claim",
    "tool_guard": "command",
}


def envelope(capability, given, *, enabled=True):
    jev = {"enabled": enabled, "capabilities": [capability]}
    consent = {"allow_api": True, "allow_export": True}
    return {"jev": jev, **consent, "capability": capability, "input": given}


def audit_items(count, size, seed=0):
    sources = (source("evidence_triage", "prose", size, (seed, n)) for n in range(count))
    return [
        {"id": f"item{n}", "capability": "evidence_triage", "input": each}
        for n, each in enumerate(sources)
    ]


def event(home, name, **fields):
    """A hook event with Claude Code's fields."""
    return {
        "session_id": "session-1",
        "prompt_id": "latest",
        "transcript_path": str(home.project / "transcript.jsonl"),
        "cwd": str(home.project),
        "permission_mode": "default",
        "hook_event_name": name,
        **fields,
    }


def tool_event(home, tool, /, **arguments):
    return event(home, "PreToolUse", tool_name=tool, tool_input=arguments, tool_use_id="call-1")


def command(number):
    """One that changes something, so that no guard passes it without asking. Never run."""
    return _COMMANDS[number % len(_COMMANDS)].format(n=number + 1)


def script(size):
    """About `size` bytes of commands, one to a line."""
    return "\n".join(map(command, range(max(1, size // 60))))


def command_event(home, number):
    return tool_event(home, "Bash", command=command(number), description="Carry on with the task")


def choices(count, options):
    """The `questions` of `judge`: that many choices, each among that many options."""
    criteria = dict.fromkeys(f"team {n}" for n in range(options))
    return {
        f"q{n}": {"type": "choice", "instructions": f"Who handles part {n}?", "criteria": criteria}
        for n in range(count)
    }


def transcript(size, *, one_turn):
    """Claude Code's rows for `size` bytes of work. The latest turn is all of it, or 40 KB."""

    def row(kind, content, **fields):
        return json.dumps({"type": kind, "message": {"role": kind, "content": content}, **fields})

    outputs = [text("logs", 4000, n) for n in range(50)]
    steps, rows, current = size // 4400, [], None
    for step in range(steps):
        prompt = "latest" if one_turn or step >= steps - 10 else f"earlier-{step // 10}"
        if prompt != current:
            rows.append(row("user", "Find out why the export is slow.", promptId=prompt))
            current = prompt
        call = {"id": f"call-{step}", "name": "Bash", "input": {"command": "tail worker.log"}}
        result = {"tool_use_id": call["id"], "content": outputs[step % len(outputs)]}
        rows.append(row("assistant", [{"type": "tool_use", **call}]))
        rows.append(row("user", [{"type": "tool_result", **result}], promptId=prompt))
    return "\n".join(rows) + "\n"


def prd(size):
    """Features of about 2 KB, each with four criteria."""

    def feature(n):
        criteria = "".join(f"- {each}\n" for each in random.Random(n).sample(_PROSE, 4))
        return (
            f"## Feature {n}\n\n{text('prose', 1600, n)}\n\n### Acceptance criteria\n\n{criteria}"
        )

    return "# Shop\n\n" + "\n".join(map(feature, range(size // 2000)))
