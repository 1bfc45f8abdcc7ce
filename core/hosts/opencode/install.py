"""OpenCode's installation: one plugin in its configuration folder."""

from typing import Final

from core.hosts.opencode.locations import own_folder
from core.hosts.plugins.install import installer

_PLUGIN: Final = r"""
import { isMainThread } from "node:worker_threads";

export default async function ({ client, directory }) {
  const guard = connect(directory);
  // `opencode run` has no toasts, and exits as soon as the session is idle.
  const isRun = isMainThread && process.argv.slice(2).includes("run");
  // By session: the turn's first message, and the user's latest.
  const turns = new Map();
  let started, ending;

  async function send(name, session_id, fields) {
    const turn_id = turns.get(session_id)?.id;
    const reply = await guard.send(name, { session_id, turn_id, ...fields });
    const body = { message: reply.notice, variant: "warning", duration: 10000 };
    if (reply.notice) isRun ? console.error(reply.notice) : await client.tui.showToast({ body });
    return reply;
  }
  const call = (it, args) => ({ tool_name: it.tool, tool_use_id: it.callID, tool_input: args });

  async function endTurn(id) {
    const turn = turns.get(id);
    if (!turns.delete(id)) return;
    const path = { id };
    const [{ data: session }, { data: all }] = await Promise.all([
      client.session.get({ path }),
      client.session.messages({ path }),
    ]);
    const { prompt } = await send("Stop", id, {
      turn_id: turn.id,
      can_continue: !isRun,
      was_continued: turn.was_continued,
      is_subagent: Boolean(session.parentID),
      messages: all.slice(all.findIndex((it) => it.info.id === turn.id)),
    });
    // The user may have begun another turn meanwhile.
    if (!prompt || turns.has(id)) return;
    turns.set(id, { ...turn, was_continued: true });
    // The same agent goes on, so that one which may only plan is not replaced by one that builds.
    const { agent, model, system, tools } = turn.latest;
    const parts = [{ type: "text", text: prompt, synthetic: true }];
    const body = { agent, model, variant: model.variant, system, tools, parts };
    await client.session.promptAsync({ path, body });
  }

  return {
    async "chat.message"({ sessionID }, { message }) {
      turns.set(sessionID, { id: message.id, ...turns.get(sessionID), latest: message });
      started ??= send("SessionStart", sessionID).catch(() => {});
    },
    async "tool.execute.before"(input, { args }) {
      const { block } = await send("PreToolUse", input.sessionID, call(input, args));
      if (block) throw new Error(block);
    },
    async "tool.execute.after"(input, result) {
      if (!result) return;
      // An MCP server's result has `content`, and any other has `output`.
      const { content, structuredContent } = result;
      const tool_response = content ? { content, structuredContent } : result.output;
      const fields = { ...call(input, input.args), tool_response };
      const { output, note } = await send("PostToolUse", input.sessionID, fields);
      if (output) {
        result.attachments = result.structuredContent = undefined;
        if (content) result.content = [{ type: "text", text: output }];
        else result.output = output;
      } else if (note) {
        if (content) content.unshift({ type: "text", text: note });
        else result.output = `${note}\n\n${result.output}`;
      }
    },
    async "experimental.text.complete"({ sessionID }, part) {
      part.text = (await send("AgentReply", sessionID, { text: part.text })).text ?? part.text;
    },
    async event({ event }) {
      if (event.type !== "session.idle") return;
      ending = Promise.allSettled([ending, endTurn(event.properties.sessionID)]).then(() => {});
    },
    async dispose() {
      if (isRun) await ending;
      guard.close();
    },
  };
}
"""

INSTALLER: Final = installer("opencode", _PLUGIN, own_folder, "plugins")
