import json
import os
import shutil
import subprocess
import sys

import pytest

from outrider import init, install_hook, undo_init
from outrider.engine.agents import SETUPS
from outrider.errors import InputError
from outrider.sources.git import Git
from outrider.store.projects import ProjectCommands, read_project, save_project
from tests.governor.scene import TOKEN
from tests.proof_projects import PROJECT
from tests.repositories import Repository

CLAUDE = ".claude/settings.json"
NARROW_GUARD = b'{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"command": "outrider hook"}]}]}}'
SAVED = {
    CLAUDE: b'\xef\xbb\xbf{\r\n\t"name": "Zo\xc3\xab",\r\n\t"hooks": {"Stop": [{"hooks": [{"command": "lint"}]}]}\r\n}',
    ".claude.json": b'{"mcpServers":{ },"cost":1.50,"name":"Zo\xeb"}',
    ".codex/config.toml": b'# mine\r\nmodel = "m"\r\n\r\n[mcp_servers.a]\r\ncommand = "a" # why',
    ".codex/hooks.json": b"",
    ".gemini/settings.json": b'// top\n{\n    "hooks": {\n        // none yet\n    },\n    "ui": {} // last\n}\n',
    ".config/opencode/opencode.jsonc": b'{\n  "mcp": {\n    "a": {"type": "remote"},\n  },\n}\n',
    ".cursor/hooks.json": b'{"version": 1, "hooks": {"stop": []}}\n',
}


def save(home, files):
    for name, content in files.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_bytes(content)


def contents(home):
    """Every file and folder but outrider's own data."""
    paths = [path for path in home.rglob("*") if path.relative_to(home).parts[0] != "outrider"]
    return {str(path.relative_to(home)): path.is_file() and path.read_bytes() for path in paths}


def hook_commands(home, event):
    groups = json.loads((home / CLAUDE).read_bytes())["hooks"][event]
    return [handler["command"] for group in groups for handler in group["hooks"]]


@pytest.mark.parametrize("saved", [{}, SAVED], ids=["no settings", "settings as users save them"])
def test_it_is_done_once_and_undone_to_the_byte(repo, home, saved):
    repo.commit({".mcp.json": "{}", ".claude/settings.json": "{}"})
    save(home, saved)
    before = contents(home)
    assert init(repo, agents=SETUPS, dry_run=True).changed
    assert (contents(home), (home / "outrider/outrider.db").exists()) == (before, False)

    result = init(repo, agents=SETUPS)
    after = contents(home)
    assert (result.problems, repo.git("status", "--porcelain", "--ignored")) == ((), "")
    assert all(b"outrider" in after[os.path.relpath(file.path, home)] for file in result.files)
    assert (init(repo).changed, contents(home)) == (False, after)
    assert (undo_init(repo, dry_run=True).changed, contents(home)) == (True, after)

    undo_init(repo)
    assert (contents(home), read_project(Git.open(repo)), undo_init(repo).changed) == (before, None, False)


def test_undo_keeps_what_the_user_changed_in_between(repo, home):
    save(home, SAVED)
    init(repo, agents=["claude", "codex", "copilot"])
    edits = {CLAUDE: (b'"lint"', b'"lint --fix"'), ".codex/config.toml": (b"# mine", b"# mine, and more")}
    for name, (old, new) in edits.items():
        save(home, {name: (home / name).read_bytes().replace(old, new)})
    rewritten = json.loads((home / ".copilot/mcp-config.json").read_text())
    rewritten["mcpServers"]["later"] = {"command": "b"}
    save(
        home, {".copilot/mcp-config.json": json.dumps(rewritten).encode(), ".agents/skills/outrider/SKILL.md": b"Mine"}
    )

    assert "SKILL.md: it was edited" in undo_init(repo).notes[0]
    assert all((home / name).read_bytes() == SAVED[name].replace(*edit) for name, edit in edits.items())
    assert json.loads((home / ".copilot/mcp-config.json").read_text()) == {"mcpServers": {"later": {"command": "b"}}}
    assert (home / ".agents/skills/outrider/SKILL.md").read_text() == "Mine"


def test_a_link_stays_a_link_and_a_file_keeps_its_mode(repo, home):
    save(home, {"dotfiles/claude.json": b"{}"})
    (home / "dotfiles/claude.json").chmod(0o640)
    (home / ".claude").mkdir()
    (home / CLAUDE).symlink_to("../dotfiles/claude.json")
    init(repo, agents="claude")
    assert (len(hook_commands(home, "Stop")), (home / ".claude.json").stat().st_mode & 0o777) == (1, 0o600)
    undo_init(repo)
    assert ((home / CLAUDE).is_symlink(), (home / CLAUDE).read_bytes()) == (True, b"{}")
    assert (home / CLAUDE).stat().st_mode & 0o777 == 0o640


def test_settings_stay_until_the_last_repository_lets_go(repo, home, tmp_path):
    other, deleted = Repository(tmp_path / "other"), Repository(tmp_path / "deleted")
    init(repo, agents=["claude", "gemini"])
    init(other, agents="codex")
    init(deleted, agents="claude")
    shutil.rmtree(deleted)
    undo_init(repo)
    assert {name for name, data in contents(home).items() if data} == {
        ".codex/hooks.json",
        ".codex/config.toml",
        ".agents/skills/outrider/SKILL.md",
    }
    init(repo, agents="codex")
    assert undo_init(other).still_used == ("codex",)
    undo_init(repo)
    assert contents(home) == {}


def test_undo_works_after_outriders_data_is_lost(repo, home):
    init(repo, agents=["claude", "codex"])
    shutil.rmtree(home / "outrider")
    undo_init(repo)
    assert [name for name, data in contents(home).items() if data and b"outrider" in data] == []


@pytest.mark.parametrize("script", [None, "#!/gone/python\n"], ids=["moved", "without its interpreter"])
def test_a_program_that_cannot_run_is_named_and_replaced(repo, home, tmp_path, monkeypatch, script):
    old = tmp_path / "old bin/outrider"
    save(tmp_path, {"old bin/outrider": b"#!/bin/sh\n"})
    old.chmod(0o755)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "executable", str(old.with_name("python")))
        init(repo, agents=["claude", "codex", "opencode"])
    assert init(repo, agents="claude").changed is False
    old.write_text(script) if script else old.unlink()

    result = init(repo, agents=["claude", "codex", "opencode"])
    assert sum(str(old) in repair for repair in result.repairs) == 5
    assert [name for name, data in contents(home).items() if data and b"old bin" in data] == []
    undo_init(repo)
    assert contents(home) == {}


def test_the_users_own_hook_and_server_are_neither_doubled_nor_undone(repo, home):
    own = install_hook(home / CLAUDE).command
    server = {"type": "stdio", "command": own.removesuffix(" hook"), "args": ["mcp"]}
    save(home, {".claude.json": json.dumps({"mcpServers": {"outrider": server}}).encode()})
    before = contents(home)
    init(repo, agents="claude")
    assert (hook_commands(home, "PreToolUse"), len(hook_commands(home, "Stop"))) == ([own], 1)
    undo_init(repo)
    assert contents(home) == before


@pytest.mark.parametrize(
    ("agent", "name", "content", "words"),
    [
        ("claude", CLAUDE, b'{"disableAllHooks": true}', "disableAllHooks is true"),
        ("claude", CLAUDE, b"{} // note", "does not read JSON with comments"),
        ("claude", ".claude.json", b'{"mcpServers": {"outrider": {"command": "/gone/x"}}}', "/gone/x, which is gone"),
        ("claude", CLAUDE, NARROW_GUARD, "counted twice"),
        ("codex", ".codex/config.toml", b"features.hooks = false", "Codex runs no hooks"),
    ],
)
def test_it_says_what_is_broken(repo, home, agent, name, content, words):
    save(home, {name: content})
    (problem,) = init(repo, agents=agent).problems
    assert (name in problem, words in problem) == (True, True)


@pytest.mark.parametrize(
    "content",
    [b"{,}", b"[]", b'{"hooks": []}', b'{"hooks": {"AfterAgent": [1]}}', b'{"mcpServers": 3}', "{}".encode("utf-16")],
)
def test_one_file_that_is_not_settings_stops_everything(repo, home, content):
    save(home, {".gemini/settings.json": content})
    before = contents(home)
    with pytest.raises(InputError, match=r"gemini/settings\.json: .*nothing was changed"):
        init(repo, agents=SETUPS)
    assert (contents(home), read_project(Git.open(repo))) == (before, None)


def test_codex_is_never_given_trust(repo, home):
    assert "/hooks" in init(repo, agents="codex").approvals["codex"]
    assert "/hooks" in init(repo, agents="codex").approvals["codex"]
    config = home / ".codex/config.toml"
    assert "trust" not in config.read_text()
    for event in ("session_start", "user_prompt_submit", "pre_tool_use", "stop"):
        state = f'[hooks.state."{home}/.codex/hooks.json:{event}:0:0"]\ntrusted_hash = "x"\n'
        config.write_text(config.read_text() + state)
    assert init(repo, agents="codex").approvals == {}


def test_commands_are_found_or_given_and_earlier_ones_outlive_an_undo(repo):
    repo.commit(PROJECT)
    save_project(Git.open(repo), ProjectCommands(setup="make deps"))
    commands = init(repo, agents="claude").commands
    assert ("pytest" in commands.test, commands.setup) == (True, "make deps")
    assert init(repo, agents="claude", test_cmd="make test").commands.test == "make test"
    with pytest.raises(InputError, match="credential"):
        init(repo, agents="claude", test_cmd=f"GH_TOKEN={TOKEN} make test")
    undo_init(repo)
    assert read_project(Git.open(repo)).setup == "make deps"


def test_the_command_finds_agents_by_program_or_folder(outrider, repo, home, tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/git").symlink_to(shutil.which("git"))
    env = {"PATH": str(tmp_path / "bin"), "CODEX_HOME": str(home / "elsewhere")}
    done = outrider("init", repo, env=env)
    assert (done.returncode, "no agent was found" in done.stderr) == (2, True)

    (tmp_path / "bin/codex").touch(0o755)
    (home / ".cursor").mkdir()
    result = json.loads(outrider("init", repo, "--json", env=env).stdout)
    assert (result["agents"], result["files"][0]["path"]) == (["codex", "cursor"], f"{home}/elsewhere/hooks.json")
    assert "removed    ~/.cursor/mcp.json" in outrider("init", repo, "--undo", env=env).stdout


def test_in_a_terminal_it_asks_first(repo, home):
    ours, theirs = os.openpty()
    os.write(ours, b"n\n")
    line = [sys.executable, "-m", "outrider", "init", repo, "--agent", "claude"]
    done = subprocess.run(line, stdin=theirs, stdout=theirs)
    os.close(theirs)
    with open(ours, "rb", buffering=0) as terminal:
        assert b"Would set up Claude Code" in terminal.read(10_000)
    assert (done.returncode, contents(home)) == (1, {})
