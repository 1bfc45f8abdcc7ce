"""Runs a guard against scripted answers, with nothing flagged unless a test says so."""

import json

import shell
from shell.testing import ScriptedProvider, Spies, enabling
from tests.support.scripts import ALARMING as ALARMING
from tests.support.scripts import CALM
from tests.support.scripts import risk as risk

PROJECT = "/srv/shop"


def command(text, cwd=PROJECT):
    return {"tool": "shell", "cwd": str(cwd), "command": text}


def write(path, content="x = 1\n", cwd=PROJECT):
    return {"tool": "write", "cwd": str(cwd), "path": str(path), "content": content}


def edit(path, old="a", new="b", cwd=PROJECT):
    return {"tool": "edit", "cwd": str(cwd), "path": str(path), "edits": [{"old": old, "new": new}]}


def turn(request="Fix the test.", reply="It passes now.", evidence=()):
    return {"request": request, "reply": reply, "evidence": list(evidence)}


# For each guard, an input that carries a given text to be judged.
CARRYING = {
    "tool_guard": lambda text: write("notes.txt", text),
    "reply_review": lambda text: {"text": text},
    "injection_screen": lambda text: {"tool": "web", "text": text},
    "prose_check": lambda text: {"path": "README.md", "text": text},
    "completion_check": lambda text: turn(reply=text),
}
# Answers that make each guard act, and the action.


def consenting(guard, **settings):
    return enabling(guard, export=[guard], **{guard: settings})


def judged(guard, value, answers=None, *, provider=None, situation=None, key=None, **settings):
    """The verdict of an enforcing guard, and the bodies that were sent."""
    provider = provider or ScriptedProvider({**CALM, **(answers or {})})
    spies = Spies(provider) if key is None else Spies(provider, key=key)
    config = consenting(guard, **{"enforce": True, **settings})
    verdict = shell.check(guard, value, config=config, effects=spies.effects, situation=situation)
    return verdict, [call[2].decode() for call in spies.transport.calls]


def action(*arguments, **options):
    return judged(*arguments, **options)[0].action


def states(bodies):
    return [json.loads(body)["state"] for body in bodies]
