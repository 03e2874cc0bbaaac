import hashlib
import json

from outrider.workflows.learn.findings import learn
from tests.learn.logs import Claude, Codex, copilot, gemini, opencode, write_lines
from tests.learn.test_readers import opencode_database


def test_finds_each_agents_logs_of_this_repository_and_no_other(repo, home):
    root, other = repo.path, f"{repo.path}-other"
    for name, cwd in (("ours", root / "src"), ("theirs", other)):
        Claude(f"claude-{name}", cwd).say("go").save(home / ".claude/projects/any-name")
        Codex(f"codex-{name}", cwd).say("go").save(home / ".codex/sessions/2026/03/01")
    write_lines(home / ".copilot/session-state/1/events.jsonl", copilot(cwd=root))
    write_lines(
        home / ".gemini/tmp/a/chats/session-1.json", [gemini(projectHash=hashlib.sha256(bytes(root)).hexdigest())]
    )
    write_lines(home / ".gemini/tmp/b/chats/session-2.json", [gemini(sessionId="theirs")])
    opencode_database(home / ".local/share/opencode/opencode.db", opencode(root), opencode(other, "ses_2"))
    result = learn(repo=repo)
    assert result.agents == dict.fromkeys(("claude-code", "codex", "copilot-cli", "gemini-cli", "opencode"), 1)
    assert result.skipped == ()


def test_follows_worktrees_and_the_agents_own_variables(repo, tmp_path, monkeypatch):
    repo.commit()
    repo.git("worktree", "add", "--quiet", str(tmp_path / "feature"))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "claude"))
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "codex"))
    Claude("a", tmp_path / "feature").say("go").save(tmp_path / "claude/projects/x")
    Codex("b", repo.path).say("go").save(tmp_path / "codex/archived_sessions")
    assert learn(repo=repo).counts.sessions == learn(repo=tmp_path / "feature").counts.sessions == 2


def test_takes_only_its_part_of_a_session_that_moved_here(repo, home):
    session = Claude("a", "/somewhere/else").say("not ours").run("ls")
    session.cwd = str(repo.path)
    session.run("ls").save(home / ".claude/projects/-somewhere-else")
    counts = learn(repo=repo).counts
    assert (counts.human_prompts, counts.tool_calls) == (0, 1)


def test_gemini_names_its_project_in_a_file_beside_the_chats(repo, home):
    write_lines(home / ".gemini/tmp/repo/chats/session-1.json", [gemini()])
    (home / ".gemini/tmp/repo/.project_root").write_text(str(repo.path))
    assert learn(repo=repo).counts.human_prompts == 1


def test_a_log_that_cannot_be_placed_is_reported(repo, home):
    (path := home / ".codex/sessions/a.jsonl.zst").parent.mkdir(parents=True)
    path.write_text(json.dumps({"not": "compressed"}))
    assert [it.reason for it in learn(repo=repo).skipped] == ["unreadable: damaged compression"]
