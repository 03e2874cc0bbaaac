"""Small logs in the shapes that the agents write."""

import hashlib
import json
from datetime import UTC, datetime, timedelta
from itertools import count

from outrider.sources.transcripts import logs_under, read_events

WRAPCHECK = "api/user.go:12:9: error returned from external package is unwrapped (wrapcheck)\n1 issues:"
REJECTION = "The user doesn't want to proceed with this tool use. The tool use was rejected."


def write_lines(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def events_of(path):
    """The last word on each event."""
    return list({it.id or at: it for log in logs_under([path]) for at, it in enumerate(read_events(log))}.values())


class Session:
    def __init__(self, name, cwd="/home/ann/shop", day=1):
        self.name, self.cwd, self.records = name, str(cwd), []
        self.start, self.ticks = datetime(2026, 3, day, tzinfo=UTC), count()

    def stamp(self):
        tick = next(self.ticks)
        return f"{self.name}-{tick}", (self.start + timedelta(seconds=tick)).isoformat().replace("+00:00", "Z")

    def save(self, folder):
        return write_lines(folder / f"{self.name}.jsonl", self.records)

    def repair(self, output=WRAPCHECK, command="mise run lint"):
        return self.edit().run(command, output, 1).edit().run(command)


class Claude(Session):
    def add(self, role, content, **extra):
        key, time = self.stamp()
        facts = {"parentUuid": None, "type": role, "uuid": key, "sessionId": self.name, "timestamp": time}
        message = {"role": role, "content": content}
        self.records.append(facts | {"cwd": self.cwd, "version": "2.1.30", "message": message} | extra)
        return self

    def say(self, text, **extra):
        return self.add("user", text, **extra)

    def call(self, tool, given, output="", error=False, **extra):
        key = f"toolu_{self.stamp()[0]}"
        self.add("assistant", [{"type": "tool_use", "id": key, "name": tool, "input": given}], **extra)
        result = {"type": "tool_result", "tool_use_id": key, "content": output, "is_error": error}
        return self.add("user", [result], **extra)

    def run(self, command, output="", code=0, **extra):
        text = f"Exit code {code}\n{output}" if code else output
        return self.call("Bash", {"command": command}, text, bool(code), **extra)

    def edit(self, path="api/user.go", text="x"):
        return self.call("Edit", {"file_path": f"{self.cwd}/{path}", "new_string": text})

    def read(self, path, error=""):
        return self.call("Read", {"file_path": f"{self.cwd}/{path}"}, error, bool(error))

    def reject(self, words):
        return self.call("Bash", {"command": "npm install"}, f"{REJECTION} To proceed, the user said:\n{words}", True)

    def miss(self, path):
        return self.read(path, "<tool_use_error>File does not exist.</tool_use_error>")


class Codex(Session):
    def __init__(self, name, cwd="/home/ann/shop", day=1, **meta):
        super().__init__(name, cwd, day)
        self.add("session_meta", id=name, cwd=self.cwd, **meta)

    def add(self, kind, **payload):
        self.records.append({"timestamp": self.stamp()[1], "type": kind, "payload": payload})
        return self

    def say(self, text):
        self.add("response_item", type="message", role="user", content=[{"text": text}])
        return self.add("event_msg", type="user_message", message=text)

    def call(self, tool, given, output):
        self.key = f"call_{self.stamp()[0]}"
        if isinstance(given, str):
            self.add("response_item", type="custom_tool_call", name=tool, call_id=self.key, input=given)
        else:
            self.add("response_item", type="function_call", name=tool, call_id=self.key, arguments=json.dumps(given))
        return self.add("response_item", type="function_call_output", call_id=self.key, output=output)

    def run(self, command, output="", code=0, **given):
        header = f"Chunk ID: 1\nProcess exited with code {code}\nOutput:\n"
        return self.call("exec_command", {"cmd": command, **given}, header + output)

    def edit(self, path="api/user.go"):
        return self.call(
            "apply_patch", f"*** Begin Patch\n*** Update File: {path}\n", "Exit code: 0\nOutput:\nSuccess."
        )

    def read(self, path):
        return self.run(f"sed -n '1,200p' {path}", "text")

    def miss(self, path):
        return self.run(f"sed -n '1,200p' {path}", f"sed: can't read {path}: No such file or directory", 2)

    def reject(self, words):
        return self.call("exec_command", {"cmd": "npm install"}, "exec command rejected by user").say(words)


class Gemini(Session):
    def add(self, kind, **fields):
        key, time = self.stamp()
        self.records.append({"id": key, "timestamp": time, "type": kind, **fields})
        return self

    def say(self, text):
        return self.add("user", content=text)

    def call(self, tool, given, output="", status="success"):
        call = gemini_call(self.stamp()[0], "", output, status) | {"name": tool, "args": given}
        return self.add("gemini", content="", toolCalls=[call])

    def run(self, command, output="", code=0):
        ending = f"\nExit Code: {code}" * bool(code) + "\nProcess Group PGID: 7"
        return self.call("run_shell_command", {"command": command}, f"Output: {output or '(empty)'}{ending}")

    def edit(self, path="api/user.go"):
        return self.call("replace", {"file_path": f"{self.cwd}/{path}", "new_string": "x"})

    def read(self, path):
        return self.call("read_file", {"file_path": f"{self.cwd}/{path}"})

    def miss(self, path):
        return self.call("read_file", {"file_path": f"{self.cwd}/{path}"}, f"File not found: {path}", "error")

    def reject(self, words):
        denied = "[Operation Cancelled] Reason: User denied execution."
        return self.call("run_shell_command", {"command": "npm install"}, denied, "cancelled").say(words)

    def save(self, folder):
        header = {"sessionId": self.name, "projectHash": hashlib.sha256(self.cwd.encode()).hexdigest()}
        return write_lines(folder / f"{self.name}.json", [header | {"messages": self.records}])


class Copilot(Session):
    def __init__(self, name, cwd="/home/ann/shop", day=1):
        super().__init__(name, cwd, day)
        self.add("session.start", sessionId=name, context={"cwd": self.cwd})

    def add(self, kind, **data):
        key, time = self.stamp()
        self.records.append({"type": kind, "data": data, "id": key, "timestamp": time})
        return self

    def say(self, text):
        return self.add("user.message", content=text)

    def call(self, tool, given, output="", error=""):
        key = self.stamp()[0]
        self.add("tool.execution_start", toolCallId=key, toolName=tool, arguments=given)
        done = {"error": {"message": output, "code": error}} if error else {"result": {"content": output}}
        return self.add("tool.execution_complete", toolCallId=key, success=not error, **done)

    def run(self, command, output="", code=0):
        return self.call("bash", {"command": command}, f"{output}\n<exited with exit code {code}>")

    def edit(self, path="api/user.go"):
        return self.call("edit", {"path": f"{self.cwd}/{path}", "new_str": "x"})

    def read(self, path):
        return self.call("view", {"path": f"{self.cwd}/{path}"})

    def miss(self, path):
        return self.call("view", {"path": f"{self.cwd}/{path}"}, f"Path {self.cwd}/{path} does not exist", "failure")

    def reject(self, words):
        message = f"The user rejected this tool call. User feedback: {words}"
        return self.call("bash", {"command": "npm install"}, message, "rejected")


class OpenCode(Session):
    def add(self, role, part):
        key, time = self.stamp()
        info = {"id": key, "role": role, "time": {"created": datetime.fromisoformat(time).timestamp() * 1000}}
        self.records.append({"info": info, "parts": [part]})
        return self

    def say(self, text):
        return self.add("user", {"type": "text", "text": text})

    def call(self, tool, given, **state):
        state |= {"status": "error" if "error" in state else "completed", "input": given}
        return self.add("assistant", {"type": "tool", "tool": tool, "callID": self.stamp()[0], "state": state})

    def run(self, command, output="", code=0):
        return self.call("bash", {"command": command}, output=output, metadata={"exit": code})

    def edit(self, path="api/user.go"):
        return self.call("edit", {"filePath": f"{self.cwd}/{path}", "newString": "x"})

    def read(self, path):
        return self.call("read", {"filePath": f"{self.cwd}/{path}"})

    def miss(self, path):
        return self.call("read", {"filePath": f"{self.cwd}/{path}"}, error=f"Error: File not found: {path}")

    def reject(self, words):
        error = f"The user rejected permission to use this specific tool call with the following feedback: {words}"
        return self.call("bash", {"command": "npm install"}, error=error)

    def save(self, folder):
        export = {"info": {"id": self.name, "directory": self.cwd}, "messages": self.records}
        return write_lines(folder / f"{self.name}.json", [export])


AGENTS = (Claude, Codex, Gemini, Copilot, OpenCode)


def gemini(*calls, **header):
    prompt = {"id": "g1", "timestamp": "2026-03-01T00:00:00Z", "type": "user", "content": [{"text": "fix it"}]}
    reply = {"id": "g2", "timestamp": "2026-03-01T00:00:01Z", "type": "gemini", "content": "", "toolCalls": calls}
    return {"sessionId": "gemini", "projectHash": "0", **header, "messages": [prompt, reply]}


def gemini_call(key, command, output, status="success"):
    result = [{"functionResponse": {"response": {"output" if status == "success" else "error": output}}}]
    return {"id": key, "name": "run_shell_command", "args": {"command": command}, "status": status, "result": result}


def copilot(*calls, cwd="/home/ann/shop"):
    """Each call is a tool, its arguments and the data of its completion."""
    records = [
        ("session.start", {"sessionId": "copilot", "context": {"cwd": str(cwd)}}),
        ("user.message", {"content": "fix it", "transformedContent": "<now/> fix it"}),
        ("user.message", {"content": "a skill's text", "source": "skill-plan"}),
    ]
    for number, (tool, arguments, done) in enumerate(calls):
        key = {"toolCallId": f"copilot-{number}"}
        records.append(("tool.execution_start", key | {"toolName": tool, "arguments": arguments}))
        done = {"success": True, "result": {"content": done}} if isinstance(done, str) else done
        records.append(("tool.execution_complete", key | done))
    return [{"type": kind, "data": data, "id": f"c{at}"} for at, (kind, data) in enumerate(records)]


def opencode(cwd="/home/ann/shop", name="ses_1", code=1):
    state = {"status": "completed", "input": {"command": "make"}, "output": "boom", "metadata": {"exit": code}}
    parts = (
        ("user", {"type": "text", "text": "fix it"}),
        ("user", {"type": "text", "text": "Continue", "synthetic": True}),
        ("assistant", {"type": "tool", "tool": "bash", "callID": f"{name}-call", "state": state}),
    )
    messages = [
        {"info": {"id": f"msg_{name}_{at}", "role": role, "time": {"created": 1772323200000 + at}}, "parts": [part]}
        for at, (role, part) in enumerate(parts)
    ]
    return {"info": {"id": name, "projectID": "p", "directory": str(cwd)}, "messages": messages}
