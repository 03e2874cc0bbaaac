"""The server in its own process, through the official client, which holds each result to its schema."""

import json
import os
import signal
import subprocess
import sys

import anyio
from hypothesis import given
from hypothesis import strategies as st
from mcp import Client, StdioServerParameters, types

from outrider import init
from outrider.engine.records import to_json
from outrider.mcp.fitting import MAX_CHARACTERS, fit
from outrider.mcp.server import list_tools
from outrider.sources.git import Git
from outrider.store.projects import ProjectCommands, save_project
from tests.init.scene import BREAK, PROJECT, TEST_COMMAND

FILES = {
    "CONTRIBUTING.md": "You must disclose any use of AI tools.\n",
    "shop/export.py": "def export_dates(rows):\n    return rows\n",
    "tests/test_export.py": "def test_export():\n    assert export_dates([1]) == [1]\n",
}


def converse(repo, conversation, **options):
    async def run():
        environment = os.environ | {"CLAUDE_PROJECT_DIR": str(repo)}
        server = StdioServerParameters(command=sys.executable, args=["-m", "outrider", "mcp"], env=environment)
        async with Client(server, **options) as client:
            await conversation(client)

    anyio.run(run)


def test_an_agent_works_through_the_tools(repo, tmp_path):
    repo.commit(FILES)
    export = tmp_path / "issues.json"
    closed = [{"number": number, "title": f"Old {number}", "state": "closed"} for number in range(2, 3000)]
    issue = {"number": 1, "title": "export_dates drops the zone", "body": "It returns naive dates.", "state": "open"}
    export.write_text(json.dumps([issue, *closed]))

    async def conversation(client):
        async def call(tool, **arguments):
            result = await client.call_tool(tool, arguments)
            assert not result.is_error, result.content
            assert json.loads(result.content[0].text) == result.structured_content
            return result.structured_content

        tools = (await client.list_tools()).tools
        assert [tool.name for tool in tools] == ["policy", "scout", "map", "brief", "check", "learn", "keep_rule"]
        assert [tool.name for tool in tools if not tool.annotations.read_only_hint] == ["keep_rule"]
        assert all("Call this" in tool.description and tool.output_schema["type"] == "object" for tool in tools)
        assert (await call("policy"))["conditions"] == ["disclosure"]
        shortlist = await call("scout", issues=[str(export)])
        assert shortlist["opportunities"][0]["issueNumber"] == 1
        assert len(shortlist["excluded"]) + shortlist["omitted"]["excluded"] == len(closed)
        assert "shop/export.py" in (await call("brief", issue=1, issues=[str(export)]))["markdown"]
        assert (await call("map", task="export_dates is wrong"))["files"][0]["path"] == "shop/export.py"
        repo.write(
            {"shop/refund.py": "def refund_twice(): ...\n", "tests/test_export.py": "def test_export():\n    pass\n"}
        )
        assert (await call("map", task="refund_twice is wrong"))["files"][0]["path"] == "shop/refund.py"
        assert (await call("check"))["passed"] is False
        assert (await call("learn"))["counts"]["sessions"] == 0

    converse(repo, conversation)


def test_failures_are_tool_errors_and_the_server_goes_on(repo):
    async def conversation(client):
        for tool, arguments, cause in [
            ("map", {"repo": "absent"}, "absent is not a folder"),
            ("map", {"budget": "large"}, "budget"),
            ("map", {"query": "x"}, "it takes task"),
            ("check", {"diff": "not a diff"}, "the diff"),
            ("scout", {"target": "acme/tool"}, "127.0.0.1"),
            ("brief", {}, "(`issue`, with `issues` if it is saved) or a task (`task`)"),
            ("keep_rule", {"id": "a", "rule": "Be brief.", "file": "../x"}, "file"),
            ("keep_rule", {"id": "absent", "rule": "Be brief."}, "absent"),
            ("check", {"diff": "", "base": "main"}, "`base` or `diff`"),
        ]:
            result = await client.call_tool(tool, arguments)
            assert result.is_error
            assert cause in result.content[0].text
        assert not (await client.call_tool("policy", {})).is_error

    converse(repo, conversation, mode="2026-07-28")  # This one skips the handshake.


def test_each_call_follows_the_clients_root_and_an_empty_patch_is_no_pass(repo, tmp_path):
    repo.commit(PROJECT)
    worktree = tmp_path / "a tree #1"
    repo.git("worktree", "add", "--quiet", "-b", "tree", worktree)
    (worktree / "price.sh").write_text(BREAK["price.sh"])
    roots = [repo.path]

    async def list_roots(context):
        return types.ListRootsResult(roots=[types.Root(uri=root.as_uri()) for root in roots])

    async def conversation(client):
        async def check():
            return (await client.call_tool("check", {})).structured_content

        empty = await check()
        assert (empty["folder"], empty["passed"], empty["failures"]) == (str(repo), False, ["nothing has changed"])
        assert "--" not in "".join(empty["notes"])
        roots[0] = worktree
        unrun = await check()
        assert (unrun["folder"], unrun["passed"], unrun["proof"]["status"]) == (str(worktree), True, "not-run")
        init(repo, agents="claude", test_cmd=TEST_COMMAND)
        assert (await check())["proof"]["status"] == "broken"

    converse(repo, conversation, list_roots_callback=list_roots)


def test_a_second_start_loads_no_workflow_and_bad_messages_are_refused(outrider):
    list_tools()
    lines = [
        '{"id": NaN, "method": "ping"}',
        "[]",
        '{"id": 1, "method": "nothing"}',
        '{"id": 2, "method": "tools/call", "params": 3}',
    ]
    lines += ['{"method": "notifications/initialized"}', '{"id": 3, "method": "tools/list"}']
    done = outrider("mcp", stdin="\r\n".join(lines), env={"PYTHONPROFILEIMPORTTIME": "1"})
    *refusals, listing = map(json.loads, done.stdout.splitlines())
    assert sorted(refusal["error"]["code"] for refusal in refusals) == [-32700, -32602, -32601, -32600]
    assert (len(listing["result"]["tools"]), "outrider.workflows" in done.stderr) == (7, False)


@given(st.lists(st.integers(0, 50_000), max_size=5), st.integers(0, 3_000))
def test_any_answer_fits_and_counts_what_it_lost(lengths, rows):
    answer = fit(
        {"rows": [{"n": n, "text": "row"} for n in range(rows)], "page": {"parts": ["é" * n for n in lengths]}}
    )
    assert len(to_json(answer).encode()) <= MAX_CHARACTERS < 12_000
    assert [row["n"] for row in answer["rows"]] == list(range(rows - answer.get("omitted", {}).get("rows", 0)))


def test_a_cancelled_check_ends_its_tests_and_gets_no_answer(repo):
    repo.commit(PROJECT)
    repo.write(BREAK)
    save_project(Git.open(repo), ProjectCommands("sleep 600"))
    call = {"id": 1, "method": "tools/call", "params": {"name": "check", "_meta": {"progressToken": "a"}}}
    cancel = {"method": "notifications/cancelled", "params": {"requestId": 1}}
    line = [sys.executable, "-m", "outrider", "mcp"]
    with subprocess.Popen(line, cwd=repo, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        print(json.dumps(call), file=server.stdin, flush=True)
        assert json.loads(server.stdout.readline())["params"]["progressToken"] == "a"
        output, _ = server.communicate(f'{json.dumps(cancel)}\n{{"id": 2, "method": "nothing"}}\n', timeout=120)
    assert [message["id"] for message in map(json.loads, output.splitlines()) if "id" in message] == [2]


def test_ctrl_c_ends_the_server():
    line = [sys.executable, "-m", "outrider", "mcp"]
    with subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        server.stdin.write(b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
        server.stdin.flush()
        assert json.loads(server.stdout.readline())["id"] == 1
        server.send_signal(signal.SIGINT)
        assert server.wait(30) == -signal.SIGINT
