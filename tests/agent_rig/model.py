"""`model.py LINE` runs a shell line beside a scripted model on loopback, inside a new network namespace.

The model speaks Anthropic's Messages, OpenAI's Responses and Chat, and Gemini. Each reply costs 1,000 input tokens and
50 output tokens.
"""

import fcntl
import json
import socket
import struct
import subprocess
import sys
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

SHELL_TOOLS = dict.fromkeys(("Bash", "bash", "shell_command", "run_shell_command"), "command") | {"exec_command": "cmd"}
SIOCSIFFLAGS, IFF_UP = 0x8914, 1


def next_step(turns, tools):
    """Return `(text, None, None)` or `(None, tool, arguments)`."""
    steps = json.loads((Path.home() / "script.json").read_text())
    step = steps[turns] if turns < len(steps) else {"say": "Done."}
    if "say" in step or not tools:
        return step.get("say", "Done."), None, None
    if "tool" in step:
        matching = [name for name in tools if name.endswith(step["tool"])]
        return None, min(matching, key=len, default=step["tool"]), step["args"]
    for name, argument in SHELL_TOOLS.items():
        if name in tools:
            return None, name, {argument: step["sh"]} | ({} if name == "exec_command" else {"description": "step"})
    return "I have no shell tool.", None, None


def anthropic(body, key):
    turns = sum(message["role"] == "assistant" for message in body["messages"])
    text, name, arguments = next_step(turns, [tool["name"] for tool in body.get("tools", [])])
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": text}
    if name:
        block = {"type": "tool_use", "id": f"toolu_{key}", "name": name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(arguments)}
    message = {"id": f"msg_{key}", "type": "message", "role": "assistant", "model": body["model"], "content": []}
    yield {"type": "message_start", "message": message | {"usage": {"input_tokens": 1000, "output_tokens": 1}}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    ending = {"stop_reason": "tool_use" if name else "end_turn"}
    yield {"type": "message_delta", "delta": ending, "usage": {"output_tokens": 50}}
    yield {"type": "message_stop"}


def responses_tools(body):
    names = []
    for tool in body.get("tools", []) + [tool for item in body["input"] for tool in item.get("tools", [])]:
        prefix = f"{tool['name']}." if "tools" in tool and tool["name"] != "functions" else ""
        names += [prefix + inner.get("name", "") for inner in tool.get("tools", [tool])]
    return names


def responses(body, key):
    calls = ("function_call", "custom_tool_call")
    turns = sum(item.get("type") in calls or item.get("role") == "assistant" for item in body["input"])
    text, name, arguments = next_step(turns, responses_tools(body))
    if not name:
        content = [{"type": "output_text", "text": text}]
        item = {"type": "message", "role": "assistant", "id": f"msg_{key}", "content": content}
    elif isinstance(arguments, str):
        item = {"type": "custom_tool_call", "call_id": f"call_{key}", "name": name, "input": arguments}
    else:
        namespace, _, short = name.rpartition(".")
        item = {"type": "function_call", "call_id": f"call_{key}", "name": short, "arguments": json.dumps(arguments)}
        item |= {"namespace": namespace} if namespace else {}
    usage = {"input_tokens": 1000, "output_tokens": 50, "total_tokens": 1050}
    yield {"type": "response.created", "response": {"id": key}}
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": key, "usage": usage}}


def chat(body, key):
    tools = [tool.get("function", {}).get("name", "") for tool in body.get("tools", [])]
    # aider has no tools, and fills its prompt with made-up turns, so it always gets the first step.
    turns = sum(message["role"] == "assistant" for message in body["messages"]) if tools else 0
    text, name, arguments = next_step(turns, tools)
    message = {"role": "assistant", "content": text}
    if name:
        function = {"name": name, "arguments": json.dumps(arguments)}
        message["tool_calls"] = [{"index": 0, "id": f"call_{key}", "type": "function", "function": function}]
    kind, field = ("chat.completion.chunk", "delta") if body.get("stream") else ("chat.completion", "message")
    yield {
        "id": key,
        "object": kind,
        "created": 1,
        "model": body["model"],
        "choices": [{"index": 0, field: message, "finish_reason": "tool_calls" if name else "stop"}],
        "usage": {"prompt_tokens": 1000, "completion_tokens": 50, "total_tokens": 1050},
    }


def gemini(body, key):
    tools = [function["name"] for tool in body.get("tools", []) for function in tool.get("functionDeclarations", [])]
    text, name, arguments = next_step(sum(content.get("role") == "model" for content in body["contents"]), tools)
    part = {"functionCall": {"name": name, "args": arguments}} if name else {"text": text}
    yield {
        "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": 1000, "candidatesTokenCount": 50, "totalTokenCount": 1050},
    }


DIALECTS = {"/messages": anthropic, "/responses": responses, "/completions": chat, "enerateContent": gemini}


class ModelHandler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def reply(self, status, text, kind="application/json"):
        self.send_response(status)
        self.send_header("content-type", kind)
        self.send_header("content-length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def do_GET(self):
        self.reply(404, '{"message": "Not Found"}')

    do_HEAD = do_GET

    def do_POST(self):
        path = self.path.partition("?")[0]
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        with (Path.home() / "requests.jsonl").open("a") as log:
            print(json.dumps({"path": path, "body": body}), file=log)
        dialect = next((dialect for ending, dialect in DIALECTS.items() if path.endswith(ending)), None)
        if dialect is None:
            return self.do_GET()
        if (Path.home() / "fail.json").exists():
            status, error = json.loads((Path.home() / "fail.json").read_text())
            return self.reply(status, json.dumps(error))
        events = list(dialect(body, uuid.uuid4().hex[:20]))
        if not (body.get("stream") or "stream" in path):
            return self.reply(200, json.dumps(events[0]))
        stream = ""
        for event in events:
            stream += f"event: {event['type']}\n" if "type" in event else ""
            stream += f"data: {json.dumps(event)}\n\n"
        return self.reply(200, stream + ("data: [DONE]\n\n" if dialect is chat else ""), "text/event-stream")


if __name__ == "__main__":
    with socket.socket() as handle:
        fcntl.ioctl(handle, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
    server = ThreadingHTTPServer(("127.0.0.1", 8099), ModelHandler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    sys.exit(subprocess.run(["/bin/bash", "-c", sys.argv[1]]).returncode)
