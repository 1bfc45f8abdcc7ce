"""pi's installation: one extension in its agent folder."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Final

from msgspec.structs import replace

from core.hosts.pi.locations import own_folder
from core.hosts.plugins.install import FILE_NAME, installer
from core.install.installer import Fault, HostConfig
from core.install.sections import list_at
from core.parsing.paths import from_home

_EXTENSION: Final = r"""
export default function (pi) {
  let guard;
  let turn = { id: 0, messages: [] };

  async function send(name, ctx, fields) {
    // The context cannot be read once its session has ended.
    const { hasUI, ui } = ctx;
    const session = { session_id: ctx.sessionManager.getSessionId(), turn_id: `${turn.id}` };
    guard ??= connect(ctx.cwd);
    const reply = await guard.send(name, { ...session, can_ask: hasUI, ...fields });
    if (reply.notice) hasUI ? ui.notify(reply.notice, "warning") : console.error(reply.notice);
    return reply;
  }
  const call = (e) => ({ tool_name: e.toolName, tool_use_id: e.toolCallId, tool_input: e.input });
  const textBlock = (text) => ({ type: "text", text });

  pi.on("session_start", (_, ctx) => void send("SessionStart", ctx).catch(() => {}));
  pi.on("session_shutdown", () => guard?.close());
  pi.on("before_agent_start", () => void (turn = { id: turn.id + 1, messages: [] }));

  pi.on("tool_call", async (event, ctx) => {
    const { block, question } = await send("PreToolUse", ctx, call(event));
    if (question) {
      const options = { timeout: question.timeout, signal: ctx.signal, blockedKind: "permission" };
      const choice = await ctx.ui.select(question.text, question.choices, options);
      if (choice === question.lifts) return;
    }
    if (block) return { block: true, reason: block };
  });

  pi.on("tool_result", async (event, ctx) => {
    // A script is given the structured result, and the model is not.
    const structuredContent = event.parentToolCallId && event.structuredContent;
    const tool_response = { content: event.content, structuredContent };
    const { output, note } = await send("PostToolUse", ctx, { ...call(event), tool_response });
    if (output) return { content: [textBlock(output)], details: {} };
    if (note) return { ...tool_response, content: [textBlock(note), ...event.content] };
  });

  pi.on("message_end", async ({ message }, ctx) => {
    const texts = message.role === "assistant" ? message.content.filter((it) => it.text) : [];
    const written = texts.map((it) => it.text).join("\n");
    const { text } = written ? await send("AgentReply", ctx, { text: written }) : {};
    if (text) {
      const replaced = (it) => (it === texts[0] ? textBlock(text) : it.text ? [] : it);
      message = { ...message, content: message.content.flatMap(replaced) };
    }
    turn.messages.push(message);
    if (text) return { message };
  });

  pi.on("agent_before_settle", async (event, ctx) => {
    const { messages, was_continued } = turn;
    const { prompt } = await send("Stop", ctx, { was_continued, messages });
    if (!prompt) return;
    turn.was_continued = true;
    const entry = { type: "custom_message", customType: "anvil-jev", content: prompt };
    return { entries: [...event.entries, { ...entry, display: false }], continue: true };
  });
}
"""
_PLUGINS: Final = "extensions"


def _matches(path: str, glob: str) -> bool:
    """As in minimatch, a `*` stays within one name, and `**` is any number of names."""
    names, reached = path.split("/"), {0}
    for part in glob.split("/"):
        if part == "**":
            reached = {at for start in reached for at in range(start, len(names) + 1)}
        else:
            reached = {at + 1 for at in reached if at < len(names) and fnmatchcase(names[at], part)}
    return len(names) in reached


def _obstacles(config: HostConfig, _key_variable: str | None) -> Iterator[Fault]:
    """In pi's list, `-PATH` always unloads a file, and `!GLOB` does unless `+PATH` keeps it."""
    plugin, settings = config.files
    paths = (f"{_PLUGINS}/{FILE_NAME}", plugin.path)
    entries = [each for each in list_at(settings.document, _PLUGINS) if isinstance(each, str)]

    def marked(sign: str) -> list[str]:
        home = config.environment.home
        return [from_home(each[1:], home) for each in entries if each.startswith(sign)]

    def is_listed(sign: str) -> bool:
        return any(each.removeprefix("./") in paths for each in marked(sign))

    excluded = any(_matches(name, glob) for glob in marked("!") for name in (FILE_NAME, *paths))
    if is_listed("-") or (excluded and not is_listed("+")):
        yield config.switched_off(settings, f"an entry in `{_PLUGINS}` that excludes {FILE_NAME}")


INSTALLER: Final = replace(
    installer("pi", _EXTENSION, own_folder, _PLUGINS, ["settings.json"]), obstacles=_obstacles
)
