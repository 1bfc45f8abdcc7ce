"""zot offers every tool's output again in each request, so each decision is kept and repeated."""

from collections.abc import Iterable, Mapping
from hashlib import sha256
from typing import Final

from core import limits
from core.guards import selects
from core.hosts.bounded import keep
from core.hosts.decisions import Decision
from core.hosts.events import AfterTool
from core.hosts.router import Context
from core.hosts.zot.origins import Origin
from core.reasons import Refusal

# A request has at most this many segments.
_MOST_OUTPUTS: Final = 10_000
# A notification may hold only the start of a long output, and a request holds all of it.
_OPENING_CHARACTERS: Final = 32 * limits.KIB
_UNKNOWN_SOURCE: Final = Refusal("invalid_input", "The arguments of its call cannot be read.")
_UNSCREENED: Final = (
    "Jev guard ({}): some tool output was not screened, because it is from before the guard was "
    "watching."
)


class Screening:
    """It keeps digests, and no text."""

    def __init__(self) -> None:
        self._origins: dict[bytes, Origin] = {}
        self._decisions: dict[object, Decision] = {}
        # A result that cannot be read may lose its output, so any new output could be this call's.
        self._unreadable: Origin | None = None
        # Outputs from before we were watching.
        self._earlier: dict[bytes, None] = {}
        self._has_warned = False

    def hear(self, texts: Iterable[str], origin: Origin, context: Context) -> None:
        is_screened = bool(_screened_tools(origin, context))
        if is_screened and not origin.is_known:
            self._unreadable = origin
        for text in texts:
            # The same text from a tool that is not screened must not release it.
            if is_screened or _opening(text) not in self._origins:
                keep(self._origins, _opening(text), origin, _MOST_OUTPUTS)
                # Fetched anew, it is judged anew: the last decision may be an outage's.
                self._decisions.pop(_key(text, context), None)

    def sort(
        self, texts: Iterable[str], context: Context
    ) -> tuple[dict[str, Decision], dict[str, AfterTool]]:
        """By text: the decisions that stand, and the events that are yet to be routed."""
        known, due = {}, {}
        for text in texts:
            origin = self._origin_of(_opening(text))
            if decision := self._decisions.get(_key(text, context)):
                known[text] = decision
            elif origin and (tools := _screened_tools(origin, context)):
                due[text] = _event(text, tools, origin)
        return known, due

    def remember(self, decisions: Mapping[str, Decision], context: Context) -> None:
        for text, decision in decisions.items():
            if all(verdict.basis != "off" for verdict in decision.verdicts):
                keep(self._decisions, _key(text, context), decision, _MOST_OUTPUTS)

    def take_warning(self, context: Context) -> Decision:
        if self._has_warned or not self._earlier:
            return Decision()
        self._has_warned = True
        return Decision(warning=_UNSCREENED.format(", ".join(context.guards_on("tool_output"))))

    def _origin_of(self, opening: bytes) -> Origin | None:
        if opening in self._origins or opening in self._earlier:
            return self._origins.get(opening)
        if self._unreadable is None:
            keep(self._earlier, opening, None, _MOST_OUTPUTS)
        return self._unreadable


def _screened_tools(origin: Origin, context: Context) -> list[str]:
    guards = context.guards_on("tool_output")
    return [tool for tool in origin.ran if any(selects(each, tool, context.jev) for each in guards)]


def _event(text: str, tools: list[str], origin: Origin) -> AfterTool:
    return AfterTool(
        cwd=origin.cwd,
        fault=None if origin.is_known else _UNKNOWN_SOURCE,
        tool=tools[0],
        inner_tools=tuple(tools[1:]),
        arguments={"path": origin.path},
        read_output=lambda: text,
    )


def _key(text: str, context: Context) -> object:
    """A decision stands only under the settings that it was made with."""
    guards = context.guards_on("tool_output")
    return _digest(text), *((guard, getattr(context.jev, guard)) for guard in guards)


def _opening(text: str) -> bytes:
    return _digest(text[:_OPENING_CHARACTERS])


def _digest(text: str) -> bytes:
    return sha256(text.encode(errors="surrogatepass")).digest()
