"""A valid input for each capability. All are synthetic, and none holds a secret."""

import copy


def entity(id_, text, role="button"):
    """One element of a browser projection."""
    return {
        "id": id_,
        "role": role,
        "text": text,
        "nearby": None,
        "state": {"exists": True, "in_viewport": True, "occluded": False, "enabled": True},
        "predicate_reasons": dict.fromkeys(("exists", "in_viewport", "occluded", "enabled")),
    }


QUESTION_SAMPLES = {
    "prd_review": {
        "criteria": [
            {"id": "export", "text": "An export of 1,000 rows gives a CSV of 1,001 lines."},
            {"id": "speed", "text": "Search feels fast."},
        ]
    },
    "evidence_triage": {"claim": "The API is ready.", "observation": "The process started."},
    "proof_contracts": {"claim": "Drafts are kept."},
    "skill_suggestion": {
        "intent": "Find out why the nightly build fails.",
        "candidates": [
            {"id": "write-docs", "description": "Writes reference pages."},
            {"id": "debug-ci", "description": "Reads build logs and finds the first error."},
        ],
    },
    "context_ranking": {
        "intent": "Raise the upload size limit.",
        "candidates": [
            {"id": "logo", "text": "The logo must have a margin of 8 pixels."},
            {"id": "uploads", "text": "Uploads are capped by max_body_size, now 10 MB."},
            {"id": "storage", "text": "Uploaded files are kept for 30 days."},
        ],
    },
    "incident_triage": {"observation": "The worker was killed: out of memory."},
    "voice_intent": {"text": "Is the search service up?"},
    "browser_element_resolution": {
        "schema": "browser-element-resolution-projection/v1",
        "request_id": "request-1",
        "observation_id": "observation-1",
        "source": "dom",
        "target": {"description": "save button", "qualifiers": ["in the toolbar"]},
        "scope": {"kind": "document", "root": "document"},
        "coverage": {"state": "complete", "reason": None},
        "entities": [entity("e-1", "Save"), entity("e-2", "Cancel")],
    },
    "judge": {
        "state": {"ticket": "The invoice page has been blank since this morning."},
        "questions": {
            "outage": {"type": "noul", "instructions": "Does `ticket` report something broken?"},
            "team": {
                "type": "choice",
                "instructions": "Who should take `ticket`?",
                "criteria": {"web": "Pages that fail to load.", "sales": "Prices.", "other": None},
            },
            "urgency": {
                "type": "score",
                "instructions": "How urgent is `ticket`?",
                "criteria": ["It can wait.", "This week.", "Today."],
            },
        },
    },
}

# Each of these makes exactly one request under the default settings.
GUARD_SAMPLES = {
    "tool_guard": {"tool": "shell", "cwd": "/srv/shop", "command": "make test"},
    "reply_review": {"text": "The migration ran, and all 12 tests pass."},
    "injection_screen": {"tool": "web", "text": "Version 2 adds streaming uploads."},
    "prose_check": {"path": "/srv/shop/README.md", "text": "Run the server, then open the page."},
    "completion_check": {
        "request": "Make the failing test pass.",
        "reply": "I fixed the rounding, and the test passes.",
        "evidence": [{"tool": "shell", "text": "1 passed", "ok": True}],
    },
}

SAMPLES = QUESTION_SAMPLES | GUARD_SAMPLES


def sample(capability, **changes):
    """A copy that is safe to alter, with `changes` in place of its top-level fields."""
    return copy.deepcopy(SAMPLES[capability]) | changes
