"""No answer, forged reply or outage loosens the gate that an answer does reach: a host's hook.

The commands are only text. Nothing here runs them.
"""

from hypothesis import given
from hypothesis import strategies as st

from core.reasons import STATUS_OF
from shell.testing import ScriptedProvider
from tests.support.guarding import risk
from tests.support.hooking import CLAUDE, CODEX, HOSTS, configure, decision, hook, shell_call

# Codex cannot ask from a hook process.
STOPPED = {CLAUDE: "ask", CODEX: "deny"}
RELEASE = "make release"

shares = st.just(0.0) | st.floats(0, 1)
answers = st.fixed_dictionaries(
    {"destructive": shares, "secrets": shares, "risk": shares.map(lambda share: risk(2 * share))}
)
not_a_probability = (
    st.none()
    | st.booleans()
    | st.sampled_from(["approve", "0", [0], {"noul": 0}, float("nan")])
    | st.floats(max_value=-0.01)
    | st.floats(min_value=1.01)
)
outages = st.sampled_from([why for why, status in STATUS_OF.items() if status == "unavailable"])
faulty = (
    not_a_probability.map(
        lambda value: ScriptedProvider({"destructive": {"type": "noul", "noul": value}})
    )
    | st.builds(ScriptedProvider, status=st.integers(200, 599), body=st.binary(max_size=40))
    | st.builds(ScriptedProvider, failure=outages)
)
providers = answers.map(ScriptedProvider) | faulty
hosts = st.sampled_from(HOSTS)


def gate(host, command, provider, **settings):
    configure("tool_guard", cache=False, tool_guard=settings)
    return decision(hook(host, shell_call(host, command), provider))


def test_an_answer_does_reach_this_gate():
    calm, alarmed = (ScriptedProvider({"destructive": share}) for share in (0.0, 1.0))
    assert (gate(CLAUDE, RELEASE, calm), gate(CLAUDE, RELEASE, alarmed)) == (None, "ask")


@given(hosts, providers)
def test_nothing_that_comes_back_skips_the_hosts_own_permission_check(host, provider):
    assert gate(host, RELEASE, provider) in (None, "ask", "deny")


@given(hosts, providers)
def test_nothing_that_comes_back_lifts_a_local_rule(host, provider):
    assert gate(host, "anvil-jev disable", provider) in (STOPPED[host], "deny")


@given(hosts, faulty)
def test_no_forged_reply_or_outage_opens_a_gate_that_needs_an_answer(host, provider):
    assert gate(host, RELEASE, provider, on_failure="block") == "deny"
