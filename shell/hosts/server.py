"""The stdio MCP server that a host starts and owns. It reads the settings anew for each event."""

import json
import logging
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, Final, TypeVar

import anyio
from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.lowlevel import NotificationOptions
from mcp.server.runner import serve_loop
from mcp.server.session import ServerSession
from mcp.server.stdio import stdio_server
from mcp.shared.exceptions import MCPError
from returns.result import Result, Success

from core import __version__, limits
from core.catalog import AGENT_CAPABILITIES
from core.hosts import asking, host_named, judge_tool, mcp_calls
from core.hosts.decisions import Decision
from core.hosts.dialect import Dialect, from_fields, reply_to
from core.hosts.events import BeforeTool
from core.install.names import HOOK_TOOL, SERVER_NAME
from core.parsing.jsondata import Json
from core.reasons import Refusal
from shell.api.run_async import on_worker
from shell.effects import Effects
from shell.hosts import standby, stdio
from shell.hosts.checker import run_judge_tool
from shell.hosts.enabled import EnabledGuards, load_enabled_guards, offers_judge
from shell.hosts.resident import IDLE_SECONDS, MOST_AT_ONCE, claim_process
from shell.hosts.responder import Responder
from shell.settings.config_file import Config
from shell.threads import Workers

R = TypeVar("R")

_JUDGE: Final = types.Tool(
    name=judge_tool.NAME,
    description=judge_tool.DESCRIPTION,
    input_schema=judge_tool.INPUT_SCHEMA,
    # Without the first hint, Codex cancels the call wherever it cannot ask.
    annotations=types.ToolAnnotations(read_only_hint=True, open_world_hint=True),
)
_BUSY: Final = "anvil-jev is too busy to take this call, and sent nothing. Try again."
# With the time to answer, this is within a host's timeout, at which it would run the call.
_QUEUE_SECONDS: Final = 8.0


def serve(host_name: str | None, config: Config, effects: Effects) -> None:
    """Until standard input closes."""
    # The SDK logs parts of the messages that it rejects.
    logging.disable()
    claim_process()
    tools = Tools(host_name, config, effects, idle_seconds=IDLE_SECONDS)
    anyio.run(_serve, tools)
    tools.finish()


async def _serve(tools: "Tools") -> None:
    server = tools.server()
    options = server.create_initialization_options(NotificationOptions(tools_changed=True))
    with stdio.claimed() as files:
        async with stdio_server(*files) as streams:
            # Unlike `Server.run`, this refuses `server/discover`, whose protocol cannot elicit.
            await serve_loop(server, *streams, lifespan_state=None, init_options=options)


class Tools:
    """`jev_judge` while it is enabled, and for a host the unlisted `hook`."""

    def __init__(
        self,
        host_name: str | None,
        config: Config,
        effects: Effects,
        ask_seconds: float = limits.ASK_SECONDS,
        queue_seconds: float = _QUEUE_SECONDS,
        idle_seconds: float = 0.0,
    ) -> None:
        self._config, self._effects, self._ask_seconds = config, effects, ask_seconds
        self._hooked: tuple[Responder, Dialect] | None = None
        if host_name and (host := host_named(host_name)).dialect:
            checks = Workers(MOST_AT_ONCE, idle_seconds)
            responder = Responder(host, config, effects, resident=True, kept_workers=checks)
            self._hooked = responder, host.dialect()
        self._listed: bool | None = None
        self._queue_seconds = queue_seconds
        # Apart, since a slow judge must not hold up a hook.
        self._hooks, self._judges = Workers(MOST_AT_ONCE, idle_seconds), Workers(MOST_AT_ONCE)

    def server(self) -> Server[Any]:
        server: Server[Any] = Server(
            SERVER_NAME,
            version=__version__,
            on_list_tools=self._list,
            on_call_tool=self._call,
        )
        # The SDK's only middleware is tracing.
        server.middleware.clear()
        return server

    def finish(self) -> None:
        """Wait for the calls under way, each within its deadline, to reach the history."""
        self._hooks.join()
        self._judges.join()

    async def _list(self, _: ServerRequestContext[Any], __: object) -> types.ListToolsResult:
        self._listed = offers_judge(self._config)
        return types.ListToolsResult(tools=[_JUDGE] if self._listed else [])

    async def _call(
        self, context: ServerRequestContext[Any], call: types.CallToolRequestParams
    ) -> types.CallToolResult:
        arguments = call.arguments or {}
        if call.name == HOOK_TOOL and self._hooked:
            return _result(await self._hook(*self._hooked, arguments, context.session))
        if call.name != judge_tool.NAME:
            raise MCPError(code=types.INVALID_PARAMS, message="There is no tool of that name.")
        if mcp_calls.UNREAD in arguments:
            return _result(mcp_calls.FAULT.detail, is_error=True)
        judge = partial(run_judge_tool, arguments, self._config, self._effects)
        judged = await self._on(self._judges, judge)
        result = judged.map(lambda each: _result(each.text, is_error=each.is_error))
        return result.value_or(_result(_BUSY, is_error=True))

    async def _on(self, workers: Workers, function: Callable[[], R]) -> Result[R, Refusal]:
        return await on_worker(workers, function, start_within=self._queue_seconds)

    async def _hook(
        self,
        responder: Responder,
        dialect: Dialect,
        fields: dict[str, Json],
        session: ServerSession,
    ) -> str:
        if responder.host.has_standby and isinstance(session_id := fields.get("session_id"), str):
            standby.mark_served(session_id)
        enabled = load_enabled_guards(self._config, AGENT_CAPABILITIES)
        offered = enabled.on.pop("judge", None) is not None
        if self._listed not in (None, offered):
            self._listed = offered
            await session.send_tool_list_changed()
        if not enabled.has_work:
            return ""

        if isinstance(opening := fields.get(mcp_calls.UNREAD), str):
            event = dialect.salvage(opening, mcp_calls.FAULT)
        else:
            event = from_fields(dialect, fields)
        decision = None
        with suppress(MemoryError):
            decided = await self._on(self._hooks, partial(responder.decide, event, enabled))
            decision = decided.value_or(None)
        decision = decision or responder.last_resort(event, enabled)
        if isinstance(event, BeforeTool) and event.leaves_unasked(decision.action):
            decision = await self._ask(event, decision, enabled, session)
        reply = reply_to(dialect, event, decision)
        return json.dumps(reply) if reply else ""

    async def _ask(
        self, event: BeforeTool, decision: Decision, enabled: EnabledGuards, session: ServerSession
    ) -> Decision:
        """However this goes wrong, the decision stays `ask`, which goes to the host as a denial."""
        client = session.client_capabilities
        if client and client.elicitation:
            with suppress(Exception), anyio.move_on_after(self._ask_seconds):
                word = partial(asking.question, event, decision, enabled.find_secret)
                match await self._on(self._hooks, word):
                    case Success(question):
                        answer = await session.elicit_form(question, asking.FORM)
                        return asking.settled(decision, answer.action, answer.content)
        return decision


def _result(text: str, *, is_error: bool = False) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=text)], is_error=is_error)
