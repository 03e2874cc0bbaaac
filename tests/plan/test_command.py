import json
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import pytest

from outrider.errors import InputError
from outrider.workflows.plan import advance_plan, create_plan, show_plan


@pytest.fixture
def file(tmp_path):
    create_plan(tmp_path / "plan.json", "prepare", subject="the retry loop")
    return tmp_path / "plan.json"


def test_from_creation_to_export(outrider, tmp_path):
    assert "Ready: branch-create" in outrider("plan", "create", "p.json", "--stage", "prepare").stdout
    assert json.loads(outrider("plan", "advance", "p.json", "--json").stdout)["ready"] == ["coding-agent"]
    failed = outrider("plan", "advance", "p.json", "--to", "failed", "--error", "[red]\x1b[2Jno")
    assert "[red]" in failed.stdout and "\x1b" not in failed.stdout
    assert outrider("plan", "export", "p.json").stdout.startswith("- [x] Create a branch (completed)\n")
    assert outrider("plan", "export", "p.json", "--json").stdout == (tmp_path / "p.json").read_text()
    assert [path.name for path in tmp_path.iterdir()] == ["p.json"]


def test_a_cycle_is_a_verdict_and_a_broken_file_is_an_error(outrider, file):
    cyclic = file.read_text().replace('"dependsOn": []', '"dependsOn": ["local-test"]')
    verdict = outrider("plan", "validate", "-", stdin=cyclic)
    assert (verdict.returncode, "wait for each other" in verdict.stdout) == (1, True)
    broken = outrider("plan", "show", "-", stdin=cyclic[:40])
    assert (broken.returncode, "standard input: not valid JSON at line" in broken.stderr) == (2, True)


def test_a_plan_is_replaced_only_by_force(file):
    advance_plan(file)
    with pytest.raises(InputError, match="--force"):
        create_plan(file, "create")
    assert show_plan(file).progress.completed == 1
    assert create_plan(file, "create", force=True) == show_plan(file)


@pytest.mark.parametrize(
    ("move", "cause"),
    [
        (("nothing",), "choose from branch-create"),
        (("local-test", "running"), "waits for coding-agent"),
        (("branch-create", "failed"), "already completed"),
        ((None, "completed", "oops"), "--to failed"),
    ],
)
def test_a_refused_move_changes_nothing(file, move, cause):
    advance_plan(file)
    before = file.read_bytes()
    with pytest.raises(InputError, match=cause):
        advance_plan(file, *move)
    assert file.read_bytes() == before


def test_the_running_step_is_the_default_unless_there_are_two(tmp_path):
    file = tmp_path / "plan.json"
    create_plan(file, "analyze")
    advance_plan(file, "rag-retrieval", "running")
    assert advance_plan(file, to="failed").plan.steps[1].attempts == 1
    advance_plan(file, to="running")
    advance_plan(file, to="running")
    with pytest.raises(InputError, match="several steps are running"):
        advance_plan(file)


def test_a_long_error_keeps_its_end_and_the_file_stays_readable(file):
    advance_plan(file, to="failed", error="log " * 1000 + "the cause")
    assert show_plan(file).plan.steps[0].last_error.endswith("the cause")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_windows_saves_them(file, tmp_path, encoding):
    expected = show_plan(file)
    file.write_text(file.read_text(), encoding=encoding, newline="\r\n")
    assert show_plan(file) == expected
    (tmp_path / "steps.yml").write_text("- id: a\n  title: Café\n", encoding=encoding, newline="\r\n")
    assert create_plan(tmp_path / "own.json", steps=tmp_path / "steps.yml").plan.steps[0].title == "Café"


def test_steps_that_make_no_valid_plan_write_nothing(tmp_path):
    (tmp_path / "steps.yml").write_text("- {id: a, title: A, dependsOn: [b]}")
    with pytest.raises(InputError, match=r"steps\.yml: a depends on b"):
        create_plan(tmp_path / "plan.json", steps=tmp_path / "steps.yml")
    assert not (tmp_path / "plan.json").exists()


def test_racing_processes_lose_no_update(tmp_path):
    names = [f"s{n}" for n in range(60)]
    (tmp_path / "steps.json").write_text(json.dumps([{"id": name, "title": name} for name in names]))
    create_plan(tmp_path / "plan.json", steps=tmp_path / "steps.json")
    with ProcessPoolExecutor(4, get_context("spawn")) as pool:
        list(pool.map(advance_plan, [tmp_path / "plan.json"] * len(names), names))
    assert show_plan(tmp_path / "plan.json").plan.is_fully_completed
