"""A patch is tested with the repository's other packages that use what it changes."""

import shutil

import pytest

from outrider import check
from outrider.engine.toolchain.project import find_project
from outrider.engine.toolchain.project.siblings import dependent_packages
from outrider.engine.toolchain.tree import FileTree
from tests.proof.projects import suite
from tests.toolchains import RUSTUP_HOME


def tree_of(texts):
    return FileTree.from_paths(texts, texts.get)


def python_package(name, *needs):
    return f'[build-system]\n[project]\nname = "{name}"\ndependencies = {list(needs)}\n'


STRANGER = python_package("c", "my-core-x") + 'keywords = ["my-core"]'


@pytest.mark.parametrize(
    ("manifest", "core", "user", "stranger", "test"),
    [
        ("pyproject.toml", python_package("My_Core"), python_package("b", "my-core>=1"), STRANGER, "test_it.py"),
        ("setup.py", "setup(name='core')", "setup(install_requires=['core'])", "setup(name='c')", "test_it.py"),
        ("go.mod", "module x/core", "replace x/core => ../core", "require x/core v1.0.0", "it_test.go"),
        ("Cargo.toml", "", 'core = { path = "../core" }', 'core = "1"', "src/lib.rs"),
        ("Gemfile", "", "gem 'core', path: '../core'", "gem 'core'", "spec/it_spec.rb"),
        ("package.json", '{"name": "core"}', '{"dependencies": {"core": "*"}}', '{"name": "c"}', "it.test.js"),
    ],
)
def test_the_packages_that_use_a_changed_one(manifest, core, user, stranger, test):
    manifests = {f"core/{manifest}": core, f"b/{manifest}": user, f"c/{manifest}": stranger}
    tree = tree_of(manifests | {f"{folder}/{test}": "" for folder in ("core", "b", "c")})
    assert dependent_packages(tree, ["core/any/file"]) == [f"b/{test}"]
    assert dependent_packages(tree, ["b/any/file"]) == []


PYTHON_WORKSPACE = {
    "pyproject.toml": python_package("all", "core", "app"),
    "libs/core/pyproject.toml": python_package("core"),
    "libs/core/src/core/__init__.py": "ONE = 1\nTWO = 0\n",
    "libs/core/tests/test_core.py": suite("import core", loads="assert core.ONE"),
    "libs/mid/pyproject.toml": python_package("mid", "core"),
    "libs/mid/src/mid/__init__.py": "from core import ONE\n",
    "libs/app/pyproject.toml": python_package("app", "mid"),
    "libs/app/src/app/__init__.py": "from mid import ONE\n",
    "libs/app/tests/test_app.py": suite("import app", one="assert app.ONE == 1"),
}


def test_a_python_package_installs_its_siblings_from_next_door():
    project = find_project(tree_of(PYTHON_WORKSPACE), path="libs/app/tests/test_app.py")
    assert project.setup_line.endswith("pip install -e . -e ../mid -e ../core")


def python_fix(one):
    test = suite("import core", loads="assert core.ONE", two="assert core.TWO == 2")
    return {"libs/core/src/core/__init__.py": f"ONE = {one}\nTWO = 2\n", "libs/core/tests/test_core.py": test}


def go_test(package, name, condition, imports=""):
    body = f"func Test{name}(t *testing.T) {{\n\tif {condition} {{\n\t\tt.Fail()\n\t}}\n}}\n"
    return f'package {package}\n\nimport "testing"\n{imports}\n{body}'


GO_WORKSPACE = {
    "go.work": "go 1.21\n\nuse (\n\t./core\n\t./app\n)\n",
    "core/go.mod": "module example.com/core\n\ngo 1.21\n",
    "core/core.go": "package core\n\nvar One, Two = 1, 0\n",
    "core/core_test.go": go_test("core", "Loads", "One == 0"),
    "app/go.mod": "module example.com/app\n\ngo 1.21\n",
    "app/app_test.go": go_test("app", "One", "core.One != 1", 'import "example.com/core"\n'),
}


def go_fix(one):
    source = f"package core\n\nvar One, Two = {one}, 2\n"
    return {"core/core.go": source, "core/two_test.go": go_test("core", "Two", "Two != 2")}


CRATES = {
    ".gitignore": "target\nCargo.lock\n",
    "base/Cargo.toml": '[package]\nname = "base"\nversion = "0.1.0"\n',
    "base/src/lib.rs": "pub const ONE: i32 = 1;\npub const TWO: i32 = 0;\n",
    "base/tests/loads.rs": "extern crate base;\n#[test]\nfn loads() { assert!(base::ONE > 0); }\n",
    "app/Cargo.toml": '[package]\nname = "app"\nversion = "0.1.0"\n[dependencies]\nbase = { path = "../base" }\n',
    "app/src/lib.rs": "extern crate base;\n#[test]\nfn one() { assert_eq!(base::ONE, 1); }\n",
}
CARGO_WORKSPACE = CRATES | {"Cargo.toml": '[workspace]\nmembers = ["base", "app"]\n'}


def cargo_fix(one):
    source = f"pub const ONE: i32 = {one};\npub const TWO: i32 = 2;\n"
    test = "extern crate base;\n#[test]\nfn two() { assert_eq!(base::TWO, 2); }\n"
    return {"base/src/lib.rs": source, "base/tests/two.rs": test}


def needs(program):
    return [pytest.mark.slow, pytest.mark.skipif(not shutil.which(program), reason=f"needs {program}")]


@pytest.mark.parametrize(
    ("workspace", "fix"),
    [
        pytest.param(PYTHON_WORKSPACE, python_fix, id="Python"),
        pytest.param(GO_WORKSPACE, go_fix, marks=needs("go"), id="Go"),
        pytest.param(CARGO_WORKSPACE, cargo_fix, marks=needs("cargo"), id="Cargo"),
        pytest.param(CRATES, cargo_fix, marks=needs("cargo"), id="crates"),
    ],
)
def test_a_fix_that_breaks_a_sibling_is_broken(start, monkeypatch, workspace, fix):
    monkeypatch.setenv("RUSTUP_HOME", RUSTUP_HOME)
    monkeypatch.setenv("CGO_ENABLED", "0")
    repo = start(project=workspace)
    repo.write(fix(one=5))
    proof = check(repo, run=True).proof
    assert (proof.status, ["app" in name for name in proof.broken]) == ("broken", [True])
    repo.write(fix(one=1))
    assert check(repo, run=True).proof.status == "proven"
