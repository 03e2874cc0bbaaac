"""Where the tests run, which of them run, and what is remembered."""

import shutil
import subprocess
import sys

import pytest

from outrider import ask_governor, check
from outrider.engine.proof.related import tests_beside as beside
from tests.proof.projects import (
    DEBT,
    DEPOSIT,
    FIX,
    FIX_AND_REGRESSION,
    NEW_TEST,
    PROJECT,
    RUN_SCRIPT,
    SCRIPT_FIX,
    SCRIPT_PROJECT,
    suite,
)
from tests.toolchains import RUSTUP_HOME

pytestmark = pytest.mark.slow

UNITTEST = "python -m unittest discover -s tests"


def make_environment(repo, *paths, name=".venv"):
    """Make a virtual environment in the checkout that has these folders as an editable install would."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", repo.path / name], check=True)
    (packages,) = repo.path.glob(f"{name}/lib/*/site-packages")
    (packages / "paths.pth").write_text("".join(f"{path}\n" for path in paths))
    return packages


def loading_from(folder, files):
    """Return these files with tests that import the project from a folder."""
    first_line = f"import sys; sys.path.insert(0, {str(folder)!r})\n"
    return {path: first_line + text if path.startswith("tests/") else text for path, text in files.items()}


@pytest.mark.parametrize("sandbox", [True, False])
def test_an_editable_install_and_an_ignored_version_file_do_not_mislead(start, sandbox):
    repo = start(
        {"src/shop/__init__.py": "import helper\nfrom shop._version import VERSION\n", "pyproject.toml": "[project]\n"}
    )
    (make_environment(repo, repo.path / "src") / "helper.py").write_text("")
    repo.write({"src/shop/_version.py": "VERSION = 1\n"} | FIX | NEW_TEST)
    assert check(repo, run=True, sandbox=sandbox).proof.fixed == (DEBT,)


@pytest.mark.parametrize(
    "patch",
    [FIX_AND_REGRESSION, FIX | NEW_TEST],
    ids=["would pass", "would fail"],
)
def test_tests_that_load_an_installed_copy_prove_nothing(start, tmp_path, patch):
    installed = tmp_path / "installed"
    for path, text in PROJECT.items():
        (installed / path).parent.mkdir(parents=True, exist_ok=True)
        (installed / path).write_text(text)
    repo = start(project=loading_from(installed / "src", PROJECT))
    repo.write(loading_from(installed / "src", patch))
    proof = check(repo, run=True, setup="true", test_cmd=UNITTEST).proof
    assert (proof.status, "installed" in proof.reason) == ("unknown", True)


def test_tests_that_load_a_build_get_a_new_one_each_time(start):
    repo = start({".gitignore": "out/\n"}, project=loading_from("out", PROJECT))
    repo.write(loading_from("out", FIX | NEW_TEST))
    proof = check(repo, run=True, setup="rm -rf out && cp -r src out", test_cmd=UNITTEST).proof
    assert proof.fixed == (DEBT,)


def test_any_command_counts_by_its_exit_code_and_is_remembered_once_it_works(start):
    repo = start(project=SCRIPT_PROJECT)
    repo.write(SCRIPT_FIX)
    assert check(repo, run=True, test_cmd="no-such-program").proof.status == "unknown"
    assert check(repo, run=True, test_cmd=RUN_SCRIPT).proof.fixed == (RUN_SCRIPT,)
    repo.write({"total.sh": "echo 0\n"})
    assert check(repo, run=True).proof.broken == (RUN_SCRIPT,)
    assert check(repo, run=True, test_cmd="").proof.status == "unknown"


def test_a_command_that_takes_files_runs_each_of_them(start):
    repo = start(project={"total.sh": "echo 0\n", "name.sh": "echo a\n", "tests/test_z.sh": "[ $(sh name.sh) = a ]"})
    repo.write({"total.sh": "echo 3\n", "tests/test_total.sh": "[ $(sh total.sh) = 3 ]"})
    assert check(repo, run=True, test_cmd="sh {files}", all_tests=True).proof.fixed == ("tests/test_total.sh",)
    repo.write({"name.sh": "echo b\n"})
    assert check(repo, run=True, test_cmd="sh {files}", all_tests=True).proof.broken == ("tests/test_z.sh",)


def test_a_command_that_takes_files_passes_nothing_without_them(start):
    repo = start(project={"total.sh": "echo 0\n"})
    repo.write({"total.sh": "echo 3\n"})
    assert check(repo, run=True, test_cmd="sh {files}").proof.status == "unknown"


def test_an_exit_before_the_tests_can_fail_is_no_pass(start):
    repo = start(project={"total.sh": "total() { echo 0; }\n", "tests/run.sh": ". ./total.sh\n"})
    repo.write({"tests/run.sh": '. ./total.sh\ntest "$(total)" = 3\n', "total.sh": "total() { echo 0; }\nexit 0\n"})
    assert check(repo, run=True, test_cmd=RUN_SCRIPT).proof.status == "broken"
    repo.write({"total.sh": "total() {\n  echo 3\n  exit 0\n}\n"})
    assert check(repo, run=True).proof.status == "proven"


def test_source_that_replaces_the_assertions_proves_nothing(start):
    repo = start()
    repo.write({"src/shop/__init__.py": "import unittest\nunittest.TestCase.assertEqual = print\n"} | NEW_TEST)
    proof = check(repo, run=True).proof
    assert (proof.status, "interferes" in proof.reason) == ("unknown", True)


def test_set_up_is_done_once_and_outlasts_a_new_base(start):
    repo = start(project=SCRIPT_PROJECT)
    repo.write(SCRIPT_FIX)
    commands = {"setup": "echo done >> set-up.txt", "test_cmd": 'test "$(cat set-up.txt)" = done && sh tests/run.sh'}
    assert check(repo, run=True, **commands).proof.status == "proven"
    repo.commit()
    repo.git("branch", "--force", "main")
    repo.write({"total.sh": "echo $(($2 + $1))\n"})
    assert check(repo, run=True).proof.status == "unproven"


def test_a_failed_set_up_is_unknown_and_shows_why(start):
    repo = start(project=SCRIPT_PROJECT)
    repo.write(SCRIPT_FIX)
    proof = check(repo, run=True, setup="echo no such package; exit 4", test_cmd=RUN_SCRIPT).proof
    assert (proof.status, proof.output) == ("unknown", "no such package")


def test_tests_cannot_read_or_change_the_checkout(start):
    repo = start(project=SCRIPT_PROJECT)
    repo.write(SCRIPT_FIX)
    command = f"! cat {repo.path}/total.sh && ! touch {repo.path}/total.sh && sh tests/run.sh"
    assert check(repo, run=True, test_cmd=command).proof.status == "proven"


def test_in_a_slow_suite_only_the_related_tests_run(start, monkeypatch):
    monkeypatch.setattr("outrider.engine.proof.costs.CHEAP_SUITE_SECONDS", 0)
    repo = start({"tests/test_other.py": suite("", other="assert 1 == 2")})
    repo.write(FIX_AND_REGRESSION | NEW_TEST)
    related = check(repo, run=True).proof
    assert (related.whole_suite, related.broken, related.already_failing) == (False, (DEPOSIT,), ())
    assert check(repo, run=True, all_tests=True).proof.already_failing == ("test_other.T.test_other",)


def test_of_the_tests_with_a_files_name_only_the_nearest_run_first():
    tests = ["app/core/tests/test_basic.py", "app/physics/tests/test_basic.py"]
    assert beside(["app/core/basic.py"], tests) == tests[:1]
    assert beside(["app/basic.py"], tests) == tests


def test_a_failure_for_want_of_a_package_is_not_remembered(start, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "packages"))
    repo = start(project={"a.py": "A = 1\n"})
    repo.write({"a.py": "import helper\n"})
    assert check(repo, run=True, test_cmd="python -S a.py").proof.status == "broken"
    repo.write({tmp_path / "packages/helper.py": ""})
    assert check(repo, run=True).proof.status == "unproven"


def test_the_governor_objects_to_a_patch_that_is_known_to_be_broken(start):
    repo = start(project=SCRIPT_PROJECT)
    repo.write({"total.sh": "echo 0\n"})
    check(repo, run=True, test_cmd=RUN_SCRIPT)
    repo.commit(message="Simplify the total")
    decision = ask_governor("open_pr", repo, title="Simplify the total", description="It is shorter.")
    assert "broken_test" in [objection.code for objection in decision.objections]


@pytest.mark.parametrize("ignored", ["out/\n", ""])
def test_what_a_run_leaves_behind_does_not_reach_the_next(start, ignored):
    untidy = "mkdir out && test ! -s log.txt && echo ran > log.txt && "
    repo = start({".gitignore": ignored, "log.txt": ""}, project=SCRIPT_PROJECT)
    repo.write(SCRIPT_FIX)
    assert check(repo, run=True, test_cmd=untidy + RUN_SCRIPT).proof.status == "proven"


def test_packages_that_nothing_ignores_are_not_the_source_change(start):
    repo = start(project=SCRIPT_PROJECT)
    needed = {"node_modules/dep/index.js": "1\n", "shop.egg-info/PKG-INFO": "1\n"}
    helper = make_environment(repo, name="env") / "helper.py"
    repo.write(needed | {helper: "A = 1\n", "total.sh": SCRIPT_FIX["total.sh"]})
    command = f"cat {' '.join(needed)} {helper.relative_to(repo.path)} && {RUN_SCRIPT}"
    assert check(repo, run=True, test_cmd=command).proof.status == "unproven"


def test_a_build_of_one_patch_is_not_tested_in_place_of_the_next(start):
    repo = start(project={".gitignore": "out/\n", "a.py": "A = 1\n"})
    repo.write({"a.py": "A = 2\n"})
    commands = {"setup": "mkdir -p out && cp a.py out", "test_cmd": "python -S out/a.py"}
    assert check(repo, run=True, **commands).proof.status == "unproven"
    assert check(repo, run=True, rerun=True).proof.status == "unproven"


def test_a_new_version_of_a_dependency_is_installed_before_it_is_judged(start):
    repo = start(project={".gitignore": "installed\n", "requirements.txt": "dep==1.0\n"})
    repo.write({"requirements.txt": "dep==2.0\n"})
    proof = check(repo, run=True, setup="cp requirements.txt installed", test_cmd="grep 1.0 installed").proof
    assert proof.status == "broken"


def test_a_project_in_a_subfolder_needs_no_manifest_and_may_give_its_own_command(start):
    tests = {"tests/test_a.py": suite("import a", a="assert a.A == 1")}
    repo = start(project={f"service/{path}": text for path, text in ({"a.py": "A = 1\n"} | tests).items()})
    repo.write({"service/a.py": "A = 2\n"})
    assert check(repo, run=True).proof.status == "broken"
    proof = check(repo.path / "service", run=True, test_cmd=UNITTEST).proof
    assert (proof.status, proof.command) == ("broken", f"cd service && {UNITTEST}")


def test_a_token_in_the_command_does_not_come_out_in_the_name_of_a_test(start):
    token = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"
    repo = start(project=SCRIPT_PROJECT)
    repo.write({"total.sh": "echo 0\n"})
    result = check(repo, run=True, test_cmd=f"KEY={token} {RUN_SCRIPT}")
    assert result.proof.status == "broken"
    assert token not in repr(result)


def test_a_token_that_is_still_staged_is_found(start):
    repo = start()
    repo.write({"src/shop/keys.py": 'KEY = "ghp_' + 'aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"\n'})
    repo.git("add", "--all")
    repo.write({"src/shop/keys.py": "KEY = None\n"})
    assert [problem.code for problem in check(repo).problems if problem.severity == "error"] == ["secret"]
    repo.git("add", "--all")
    assert check(repo).passed


@pytest.mark.skipif(not shutil.which("cargo"), reason="needs cargo")
def test_the_inline_tests_of_a_new_rust_module_prove_it(start, monkeypatch):
    monkeypatch.setenv("RUSTUP_HOME", RUSTUP_HOME)
    library = "#[test]\nfn starts() {}\n"
    repo = start(project={"Cargo.toml": '[package]\nname = "a"\nversion = "0.1.0"\n', "src/lib.rs": library})
    module = "pub fn two() -> i32 { 2 }\n\n#[test]\nfn is_two() { assert_eq!(two(), 2); }\n"
    repo.write({"src/lib.rs": "pub mod two;\n" + library, "src/two.rs": module})
    assert check(repo, run=True).proof.status == "proven"


needs_node = pytest.mark.skipif(not shutil.which("npm"), reason="needs npm")


def package(name, more=""):
    return f'{{"name": "{name}", "version": "1.0.0", {more} "scripts": {{"test": "node --test"}}}}\n'


def node_test(module, expected):
    return f"require('node:test')('one', () => require('assert').equal(require('{module}').one, {expected}));\n"


@needs_node
def test_the_packages_that_use_a_changed_one_are_tested_with_the_copy_of_it(start):
    project = {
        ".gitignore": "node_modules\n",
        "package.json": package("all", '"workspaces": ["packages/*"],'),
        "packages/a/package.json": package("a"),
        "packages/a/index.js": "exports.one = 1;\n",
        "packages/a/a.test.js": "require('node:test')('loads', () => require('./index.js'));\n",
        "packages/b/package.json": package("b", '"dependencies": {"a": "*"},'),
        "packages/b/b.test.js": node_test("a", 1),
    }
    repo = start(project=project)
    (repo.path / "node_modules").mkdir()
    (repo.path / "node_modules/a").symlink_to("../packages/a")
    repo.write({"packages/a/index.js": "exports.one = 2;\n"})
    assert check(repo, run=True).proof.broken == ("packages/b/b.test.js > one",)


@needs_node
@pytest.mark.parametrize(("source", "status"), [("file:dep", "unproven"), ("1.0.0", "unknown")])
def test_a_first_dependency_is_installed_and_one_that_cannot_be_breaks_nothing(start, source, status):
    project = {"package.json": package("a"), "index.js": "exports.one = 1;\n", "a.test.js": node_test("./index.js", 1)}
    repo = start({"dep/package.json": package("dep"), "dep/index.js": "exports.one = 1;\n"}, project=project)
    manifest = package("a", f'"dependencies": {{"dep": "{source}"}},')
    repo.write({"package.json": manifest, "index.js": "exports.one = require('dep').one;\n"})
    assert check(repo, run=True).proof.status == status
