"""The stdio MCP server that a host starts and owns. It reads the settings anew for each event."""

import ctypes
import json
import logging
import platform
import signal
import threading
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
from returns.result import Result

from core import __version__
from core.catalog import GUARDS
from core.hosts import events, judge_tool, mcp_calls, wiring
from core.hosts.codex import asking
from core.hosts.decisions import HookDecision
from core.hosts.dialect import Dialect
from core.hosts.events import Event
from core.hosts.replies import reply_to
from core.parsing.jsondata import Json
from core.reasons import Refusal
from shell.api.run_async import on_worker
from shell.effects import Effects
from shell.hosts import judging, standby, stdio
from shell.hosts.enabled import load_enabled_guards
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
_MOST_AT_ONCE: Final = 64
# With the time to answer, this is within a host's timeout, at which it would run the call.
_QUEUE_SECONDS: Final = 8.0
_STACK_BYTES: Final = 4 * 2**20
_M_ARENA_MAX: Final = -8  # From glibc's malloc.h.


def serve(host_name: str | None, config: Config, effects: Effects) -> None:
    """Until standard input closes."""
    # The SDK logs parts of the messages that it rejects.
    logging.disable()
    # As an exception, an interrupt would wait for the thread that is reading standard input.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    _make_threads_small()
    tools = Tools(host_name, config, effects)
    anyio.run(_serve, tools)
    tools.finish()


def _make_threads_small() -> None:
    """By default a thread reserves up to 72 MiB of address space. This process is ours to tune."""
    threading.stack_size(_STACK_BYTES)
    # Only glibc gives threads arenas of their own, which gain little under the GIL.
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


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
        ask_seconds: float = wiring.ASK_SECONDS,
        queue_seconds: float = _QUEUE_SECONDS,
    ) -> None:
        self._config, self._effects, self._ask_seconds = config, effects, ask_seconds
        self._responder = (
            Responder(host_name, config, effects, resident=True) if host_name else None
        )
        self._listed: bool | None = None
        self._queue_seconds = queue_seconds
        # Apart, since a slow judge must not hold up a hook.
        self._hooks, self._judges = Workers(_MOST_AT_ONCE), Workers(_MOST_AT_ONCE)

    def server(self) -> Server[Any]:
        server: Server[Any] = Server(
            wiring.SERVER_NAME,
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
        self._listed = judging.is_offered(self._config)
        return types.ListToolsResult(tools=[_JUDGE] if self._listed else [])

    async def _call(
        self, context: ServerRequestContext[Any], call: types.CallToolRequestParams
    ) -> types.CallToolResult:
        arguments = call.arguments or {}
        if call.name == wiring.HOOK_TOOL and self._responder:
            return _result(await self._hook(self._responder, arguments, context.session))
        if call.name != judge_tool.NAME:
            raise MCPError(code=types.INVALID_PARAMS, message="There is no tool of that name.")
        if mcp_calls.UNREAD in arguments:
            return _result(mcp_calls.FAULT.detail or "", is_error=True)
        judge = partial(judging.judge, arguments, self._config, self._effects)
        judged = await self._on(self._judges, judge)
        result = judged.map(lambda each: _result(each.text, is_error=each.is_error))
        return result.value_or(_result(_BUSY, is_error=True))

    async def _on(self, workers: Workers, function: Callable[[], R]) -> Result[R, Refusal]:
        return await on_worker(workers, function, start_within=self._queue_seconds)

    async def _hook(
        self, responder: Responder, fields: dict[str, Json], session: ServerSession
    ) -> str:
        if responder.host.has_standby and isinstance(session_id := fields.get("session_id"), str):
            standby.mark_served(session_id)
        standing = load_enabled_guards(self._config, (*GUARDS, "judge"))
        offered = standing.on.pop("judge", None) is not None
        if self._listed not in (None, offered):
            self._listed = offered
            await session.send_tool_list_changed()
        if not standing.has_work:
            return ""

        if isinstance(opening := fields.get(mcp_calls.UNREAD), str):
            event = events.unreadable(opening, mcp_calls.FAULT)
        else:
            event = events.from_fields(fields)
        rule = partial(responder.rule, event, standing)
        try:
            ruled = (await self._on(self._hooks, rule)).value_or(None)
        except MemoryError:
            ruled = None
        ruling = ruled or responder.last_resort(event, standing)
        if ruling.action == "ask" and not responder.host.can_ask(event):
            ruling = await self._ask(responder.host, event, ruling, session)
        reply = reply_to(responder.host, event, ruling)
        return json.dumps(reply) if reply else ""

    async def _ask(
        self, host: Dialect, event: Event, ruling: HookDecision, session: ServerSession
    ) -> HookDecision:
        """However this goes wrong, the ruling stays `ask`, which goes to this host as a denial."""
        client = session.client_capabilities
        if client and client.elicitation:
            with suppress(Exception), anyio.move_on_after(self._ask_seconds):
                question = await self._on(
                    self._hooks, partial(asking.question, host, event, ruling)
                )
                answer = await session.elicit_form(question.unwrap(), asking.FORM)
                return asking.settled(ruling, answer.action, answer.content)
        return ruling


def _result(text: str, *, is_error: bool = False) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=text)], is_error=is_error)
