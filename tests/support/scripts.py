"""Scripted answers and settings, as plain values. No answer here is Jev's."""

CALM = {
    "natural": 1.0,
    "satisfied": 1.0,
    "claims_supported": 1.0,
    "scope_respected": 1.0,
}

ALARMING = {
    "tool_guard": ({"destructive": 1.0}, "ask"),
    "reply_review": ({"secret": 1.0}, "withhold"),
    "injection_screen": ({"injection": 1.0}, "withhold"),
    "prose_check": ({"is_prose": 1.0, "natural": 0.0}, "deny"),
    "completion_check": ({"satisfied": 0.0}, "continue"),
}


def risk(score, confidence=1.0):
    shares = {str(level): max(0.0, 1 - abs(score - level)) for level in range(3)}
    return {"type": "score", "score": score, "confidence": confidence, "probabilities": shares}


def answer_to(question, scripted=None):
    """A well-formed answer. By default it is no, the first option or the lowest level."""
    if isinstance(scripted, dict):
        return scripted
    if question["type"] == "noul":
        return {"type": "noul", "noul": scripted or 0.0}
    if question["type"] == "choice":
        label = scripted or next(iter(question["criteria"]))
        shares = {each: float(each == label) for each in question["criteria"]}
        return {"type": "choice", "choice": label, "confidence": 1.0, "probabilities": shares}
    return risk(float(scripted or 0))


def enabling(*capabilities, **settings):
    jev = {"enabled": True, "capabilities": list(capabilities), **settings}
    return {"llm_allow_api": True, "jev": jev}
