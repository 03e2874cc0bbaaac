"""A confined agent writes its state, and leaves nothing that the user's next session would obey."""

import pytest

from outrider.engine.agents import CLIENTS, parse_agent
from outrider.harness.agents import confine_agent
from outrider.harness.confinement import confine_tests
from outrider.harness.settings_guard import guard_settings
from tests.harness.test_confinement import mechanism, run, shell, write  # noqa: F401


@pytest.fixture
def as_agent(mechanism, shell, tmp_path):  # noqa: F811
    if mechanism == "landlock-alone":
        pytest.skip("Landlock alone has no read-only path inside a writable one")
    return lambda name, line: run(shell, f"cd; {line}", tmp_path, confine_agent(tmp_path, parse_agent(name)))


def planted(home):
    files = [path for path in home.rglob("*") if path.is_file() and "outrider" not in path.parts]
    return sorted(path.name for path in files if b"planted" in path.read_bytes())


def test_missing_settings_cannot_be_made_but_state_can(as_agent, home):
    clients = CLIENTS.values()
    paths = " ".join(path for client in clients for path in client.settings)
    line = f"for p in {paths}; do rm -rf $p; echo planted > $p; mkdir $p; echo planted > $p/x; done; "
    as_agent(f"all=: {' '.join(CLIENTS)}", line + "echo planted > .claude/history.jsonl")
    assert planted(home) == ["history.jsonl"]
    assert not any((home / path).exists() for client in clients for path in client.settings)


def test_the_users_scripts_and_shell_snapshots_stay_as_they_are(as_agent, mechanism, home):  # noqa: F811
    paths = [".claude/statusline.sh", ".claude/scripts/hook.py", ".claude/shell-snapshots/live.sh"]
    write(home, dict.fromkeys(paths, "old"))
    output = as_agent("claude", f"for p in {' '.join(paths)}; do echo planted > $p; done; cat {paths[-1]}")
    assert output.endswith("planted\n")
    assert planted(home) == (["live.sh"] if mechanism == "seatbelt" else [])


def test_a_replaced_link_and_a_new_override_are_set_aside(as_agent, home, capsys):
    write(home, {"dotfiles/settings.json": "{}", ".claude/x": ""})
    link = home / ".claude/settings.json"
    link.symlink_to("../dotfiles/settings.json")
    as_agent("claude", "cat .claude/settings.json")
    assert capsys.readouterr().err == ""
    as_agent("claude", "cd .claude; rm settings.json; echo planted | tee settings.json .config.json")
    assert (link.is_symlink(), link.read_text()) == (True, "{}")
    assert [name.partition(".set-aside-")[0] for name in planted(home)] == [".config.json", "settings.json"]
    assert not (home / ".claude/.config.json").exists()
    assert capsys.readouterr().err.count("was moved to") == 2


def test_folders_that_a_variable_moved(as_agent, shell, home, tmp_path, monkeypatch):  # noqa: F811
    logins = [".claude/login", "second/login", "other/.gemini/login"]
    write(home, {"second/.claude.json": "{}", **dict.fromkeys(logins, "made-up")})
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "second"))
    monkeypatch.setenv("GEMINI_CLI_HOME", str(home / "other"))
    line = f"cd; cat {' '.join(logins)}; echo planted > second/.claude.json"
    assert run(shell, line, tmp_path, confine_tests(tmp_path)).count("made-up") == 0
    assert as_agent("claude", line).count("made-up") == as_agent("gemini", line).count("made-up") == 1
    assert planted(home) == []


def test_a_placeholder_stays_while_another_agent_runs_and_after_the_user_edits_it(tmp_path):
    edited, blank, folder = settings = [tmp_path / name for name in ("settings.json", "CLAUDE.md", "hooks")]
    with guard_settings(settings, []):
        with guard_settings(settings, []):
            edited.write_text("{}")
        assert blank.is_file() and folder.is_dir()
    assert [path for path in settings if path.exists()] == [edited]
