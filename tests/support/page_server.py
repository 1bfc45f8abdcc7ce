"""An MCP server with one tool, `get_page`, which returns the text of the file that argv names."""

import json
import sys
from pathlib import Path


def main(path):
    results = {
        "initialize": {
            "protocolVersion": "2025-06-18",
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "docs", "version": "1"},
        },
        "tools/list": {"tools": [{"name": "get_page", "inputSchema": {"type": "object"}}]},
        "tools/call": {"content": [{"type": "text", "text": Path(path).read_text()}]},
    }
    for request in map(json.loads, sys.stdin):
        if "id" in request:
            result = results.get(request["method"])
            answer = {"result": result} if result else {"error": {"code": -32601, "message": "No"}}
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
