"""What someone meets who runs `work` for the first time."""

import shutil

import pytest

import outrider
from outrider.errors import InputError
from outrider.workflows.work.history import work_list
from tests.work.scene import GOOD, TASK, TEST_COMMAND


@pytest.fixture
def install(monkeypatch):
    """Make these the only agents' programs that are found. None of them is ever started."""
    which = shutil.which

    def only(*names):
        def find(program, *arguments, **options):
            if program in ("claude", "codex", "gemini", "opencode", "copilot", "aider", "mini"):
                return f"/nowhere/{program}" if program in names else None
            return which(program, *arguments, **options)

        monkeypatch.setattr(shutil, "which", find)

    return only


@pytest.mark.parametrize(
    ("agents", "installed", "message"),
    [
        ([], ["codex", "aider"], "give an agent: --agent codex or --agent aider, or --agent NAME=COMMAND"),
        ([], [], "give an agent: --agent claude, for example"),
        (["claude:haiku", "claude:opus"], ["codex"], "no program named claude is on your PATH.*give --agent codex$"),
        (["claude"], [], "install it, or give --agent NAME=COMMAND"),
    ],
)
def test_without_an_agent_that_can_start_nothing_is_set_up_or_stored(scene, install, agents, installed, message):
    install(*installed)
    with pytest.raises(InputError, match=message):
        scene.work(agents=agents, setup=f"touch {scene.folder}/set-up")
    assert work_list().runs == ()
    assert not (scene.folder / "set-up").exists()


def test_a_missing_client_behind_a_working_agent_stops_nothing(scene, install):
    install()
    [item] = scene.work(agents=[scene.agent(GOOD), "claude"]).items
    assert item.status == "ready"


def test_the_agent_is_told_the_command_that_judges_it_and_no_installer_that_is_missing(scene, monkeypatch):
    package = '{"packageManager": "pnpm@9.0.0", "scripts": {"test": "vitest run", "lint": "eslint ."}}'
    scene.repo.commit({"package.json": package, "pnpm-lock.yaml": "", "calc.test.js": "test('adds', () => {})\n"})
    monkeypatch.setattr("outrider.workflows.work.checking.InstalledPrograms", lambda: {"node", "npm", "npx"})
    prompt = scene.folder / "prompt"

    scene.work(f'cp "$OUTRIDER_TASK_FILE" {prompt}\n{GOOD}')

    commands = prompt.read_text().split("## Tests and checks")
    assert len(commands) == 2
    assert f"\n{TEST_COMMAND} # the tests that judge your patch\n" in commands[1]
    assert "run lint # lint, from package.json:1" in commands[1]
    assert "\npnpm " not in commands[1] and "vitest" not in commands[1]


def test_the_commands_follow_a_fork_that_is_made_after_the_run(scene):
    scene.repo.git("remote", "add", "origin", "https://github.com/acme/calc.git")
    [item] = scene.work().items
    assert f"--repo acme/calc --head {item.branch} " in item.commands[1]

    scene.repo.git("remote", "rename", "origin", "upstream")
    scene.repo.git("remote", "add", "origin", "https://github.com/ada/calc.git")
    [item] = outrider.work_show(work_list().runs[0].run_id).items
    assert f"--repo acme/calc --head ada:{item.branch} " in item.commands[1]


def test_the_next_issue_is_taken_if_scouts_best_turns_out_to_have_a_rival(scene, github):
    project = github.add("acme/calc")
    project.issue(5, TASK, "Steps to reproduce: run `add 1 2` in calc.sh. It prints -1.", labels=["bug", "help wanted"])
    project.issue(7, "add is wrong for negative numbers", "Please look.", updated_at="2020-01-01T00:00:00Z")
    project.pull(8, "Add up on the old branch", "Fixes #5", base="1.x")
    scene.repo.git("remote", "add", "origin", "https://github.com/acme/calc.git")
    run = scene.work(top=1, now="2026-06-02")
    assert [(item.issue_number, item.status) for item in run.items] == [(7, "ready")]
    assert "#5 was passed over: it has 1 rival pull request: #8" in run.notes
