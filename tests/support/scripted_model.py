"""A model for a real agent host to talk to, which only follows a script.

    python -m tests.support.scripted_model FOLDER

It prints its port, and serves until standard input closes. The Nth request that offers tools gets
the Nth step of FOLDER/script.json, and every request is appended to FOLDER/requests.jsonl. A step
is {"say": [chunk, ...]}, or {"call": item}. The item is in the API's own shape for OpenAI's
responses, and is {"name": ..., "input": {...}} for Anthropic's messages, OpenAI's chat
completions and Gemini. The last two also take {"calls": [item, ...]}. Codex's subagents run beside
their parent, so they count apart, through the steps that have "subagent": true.
"""

import json
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

_LAST = {"say": ["The script is over."]}
# An error ends a turn that a hook keeps continuing.
_MOST_REQUESTS = 20
_CHUNK_SECONDS = 0.3
_STREAM = "text/event-stream"


def _anthropic(step, number):
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": "scripted"}
    yield "message_start", {"message": {**message, "content": [], "usage": usage}}
    if "say" in step:
        block = {"type": "text", "text": ""}
        deltas = ({"type": "text_delta", "text": chunk} for chunk in _paced(step["say"]))
    else:
        call = step["call"]
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": call["name"], "input": {}}
        deltas = [{"type": "input_json_delta", "partial_json": json.dumps(call["input"])}]
    yield "content_block_start", {"index": 0, "content_block": block}
    for delta in deltas:
        yield "content_block_delta", {"index": 0, "delta": delta}
    yield "content_block_stop", {"index": 0}
    stop = {"stop_reason": "end_turn" if "say" in step else "tool_use"}
    yield "message_delta", {"delta": stop, "usage": usage}
    yield "message_stop", {}


def _openai(step, number):
    response = {"response": {"id": f"resp_{number}"}}
    yield "response.created", response
    if "say" in step:
        item = {"type": "message", "role": "assistant", "id": f"m{number}", "content": []}
        yield "response.output_item.added", {"item": item}
        for chunk in _paced(step["say"]):
            yield "response.output_text.delta", {"delta": chunk}
        item = {**item, "content": [{"type": "output_text", "text": "".join(step["say"])}]}
    else:
        item = {**step["call"], "call_id": f"call_{number}"}
    yield "response.output_item.done", {"item": item}
    yield "response.completed", response


def _chat_calls(step, number):
    calls = step["calls"] if "calls" in step else [step["call"]]
    return [
        {"index": index, "id": f"call_{number}_{index}", **_chat_call(call["name"], call["input"])}
        for index, call in enumerate(calls)
    ]


def _chat_call(name, given):
    if isinstance(given, str):
        return {"type": "custom", "custom": {"name": name, "input": given}}
    return {"type": "function", "function": {"name": name, "arguments": json.dumps(given)}}


def _chat_reply(kind, number, **choice):
    usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
    head = {"id": f"chat_{number}", "object": kind, "created": 1, "model": "scripted"}
    return {**head, "choices": [{"index": 0, **choice}], "usage": usage}


def _chat_whole(step, number):
    if "say" in step:
        message, finish = {"content": "".join(step["say"])}, "stop"
    else:
        message, finish = {"content": None, "tool_calls": _chat_calls(step, number)}, "tool_calls"
    message["role"] = "assistant"
    yield json.dumps(_chat_reply("chat.completion", number, message=message, finish_reason=finish))


def _chat_stream(step, number):
    def frame(delta, finish=None):
        chunk = _chat_reply("chat.completion.chunk", number, delta=delta, finish_reason=finish)
        return f"data: {json.dumps(chunk)}\n\n"

    if "say" in step:
        for chunk in _paced(step["say"]):
            yield frame({"role": "assistant", "content": chunk})
    else:
        yield frame({"role": "assistant", "tool_calls": _chat_calls(step, number)})
    yield frame({}, "stop" if "say" in step else "tool_calls")
    yield "data: [DONE]\n\n"


def _gemini(step):
    def reply(*parts, **more):
        candidate = {"content": {"role": "model", "parts": parts}, "index": 0, **more}
        return json.dumps({"candidates": [candidate], "usageMetadata": {"totalTokenCount": 2}})

    if "say" in step:
        *first, last = step["say"]
        for index, chunk in enumerate(_paced([*first, last])):
            yield reply(
                {"text": chunk}, **({"finishReason": "STOP"} if index == len(first) else {})
            )
    else:
        calls = step["calls"] if "calls" in step else [step["call"]]
        parts = ({"functionCall": {"name": each["name"], "args": each["input"]}} for each in calls)
        yield reply(*parts, finishReason="STOP")


def _named(events):
    for name, data in events:
        yield f"event: {name}\ndata: {json.dumps({'type': name, **data})}\n\n"


def _reply(path, asked, step, number):
    """The content type, and the pieces of the body, in the API that `path` belongs to."""
    if ":streamGenerateContent" in path:
        return _STREAM, (f"data: {each}\n\n" for each in _gemini(step))
    if ":generateContent" in path:
        return "application/json", _gemini(step)
    if path.endswith("/chat/completions"):
        if asked.get("stream"):
            return _STREAM, _chat_stream(step, number)
        return "application/json", _chat_whole(step, number)
    return _STREAM, _named((_openai if path.endswith("/responses") else _anthropic)(step, number))


def _paced(chunks):
    for index, chunk in enumerate(chunks):
        time.sleep(_CHUNK_SECONDS if index else 0)
        yield chunk


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        asked = json.loads(body)
        # A host also asks for titles and summaries, with no tools or in a fixed format.
        has_tools = bool(asked.get("tools")) or b'"additional_tools"' in body
        scripted = has_tools and "format" not in asked.get("text", {})
        subagent = "x-openai-subagent" in asked.get("client_metadata", {})
        folder = self.server.folder
        with self.server.lock:
            earlier = (folder / "requests.jsonl").read_text().splitlines()
            number = len(earlier)
            entry = {"scripted": scripted, "subagent": subagent}
            position = sum(entry.items() <= json.loads(line).items() for line in earlier)
            with (folder / "requests.jsonl").open("a") as log:
                log.write(json.dumps({**entry, "body": asked}) + "\n")
        steps = json.loads((folder / "script.json").read_text())
        if number >= max(_MOST_REQUESTS, 2 * len(steps)):
            self.send_error(400)
            return
        script = [step for step in steps if step.get("subagent", False) == subagent]
        step = script[position] if scripted and position < len(script) else _LAST
        content_type, pieces = _reply(self.path, asked, step, number)
        self.send_response(200)
        self.send_header("content-type", content_type)
        self.end_headers()
        for piece in pieces:
            self.wfile.write(piece.encode())

    def log_message(self, *_):
        pass


def main(folder):
    server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
    server.folder, server.lock = Path(folder), threading.Lock()
    threading.Thread(target=server.serve_forever, daemon=True).start()
    print(server.server_port, flush=True)
    sys.stdin.read()


if __name__ == "__main__":
    main(*sys.argv[1:])
