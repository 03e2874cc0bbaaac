"""A patch is tested with the versions of its dependencies that it asks for."""

import pytest

from outrider import check
from outrider.engine.edits import REGULAR, FileContent
from outrider.engine.proof.dependencies import version_change
from outrider.engine.proof.variants import Variants
from tests.proof.projects import FIX, NEW_TEST, suite

PYPROJECT = '[project]\nversion = "%s"\nrequires-python = ">=3.9"\ndependencies = [%s]\n[tool.ruff]\nline-length = %s\n'
NPM_LOCK = '{"version": "%s", "packages": {"a": {"version": "1.0.0", "integrity": "sha512-%s"}}}'


@pytest.mark.parametrize(
    ("path", "old", "new", "change"),
    [
        ("requirements.txt", "a==1.0\n", "a==2.0\n", "replaces"),
        ("requirements.txt", "a==1.0\nb==1\n", "b == 1  # Why.\r\na==1.0\r\n", "none"),
        ("requirements.txt", "a\n", "a<2\n", "limits"),
        ("requirements.txt", "a\n", "a\nb\n", "none"),
        ("pyproject.toml", PYPROJECT % (1, '"a[x]>=1"', 80), PYPROJECT % (1, '"a[x]>=2"', 80), "replaces"),
        ("pyproject.toml", PYPROJECT % (1, '"a>=1"', 80), PYPROJECT % (2, '"a>=1"', 99), "none"),
        ("pyproject.toml", '[tool.poetry.dependencies]\na = "^1"', '[tool.poetry.dependencies]\na = "^2"', "replaces"),
        ("setup.py", "setup(install_requires=['a>=1'])", "setup(install_requires=['a>=2'])", "replaces"),
        ("package.json", '{"dependencies": {"a": "^1"}}', '{"dependencies": {"a": "^2"}}', "replaces"),
        ("package.json", '{"dependencies": {"a": "^1"}}', '{"devDependencies": {"a": "^1", "b": "^1"}}', "none"),
        ("package.json", '{"version": "1.0.0"}', '{"version": "1.0.1"}', "none"),
        ("package.json", "{}", '{"pnpm": {"overrides": {"a": "2"}}}', "limits"),
        ("package-lock.json", NPM_LOCK % (1, "old"), NPM_LOCK % (1, "new"), "replaces"),
        ("package-lock.json", NPM_LOCK % (1, "old"), NPM_LOCK % (2, "old"), "none"),
        ("Cargo.toml", '[dependencies]\na = "1"', '[dependencies]\na = "2"', "none"),
    ],
)
def test_what_changes_the_version_of_a_dependency(path, old, new, change):
    variants = Variants({path: FileContent(REGULAR, old.encode())}, {path: FileContent(REGULAR, new.encode())})
    assert version_change(variants, [path]) == change
    assert version_change(variants, ["other/package.json"]) == "none"


@pytest.mark.parametrize(
    ("version", "status"), [("2.0", "broken"), pytest.param("1.1", "proven", marks=pytest.mark.slow)]
)
def test_a_fix_that_also_changes_a_version_is_tested_with_each_sides_own(start, version, status):
    test = suite("", dep="assert '==1.' in open('installed').read()")
    repo = start({".gitignore": "installed\n", "requirements.txt": "dep==1.0\n", "tests/test_dep.py": test})
    repo.write(FIX | NEW_TEST | {"requirements.txt": f"dep=={version}\n"})
    commands = {"setup": "cp requirements.txt installed", "test_cmd": "python -m unittest discover -s tests"}
    proof = check(repo, run=True, **commands).proof
    assert (proof.status, proof.already_failing) == (status, ())


@pytest.mark.slow
@pytest.mark.parametrize(("requirements", "status"), [("dep==2.0\n", "unknown"), ("dep==1.0\nother\n", "proven")])
def test_a_version_that_cannot_be_installed_is_not_proven_with_the_old_one(start, requirements, status):
    repo = start({"requirements.txt": "dep==1.0\n"})
    repo.write(FIX | NEW_TEST | {"requirements.txt": requirements})
    assert check(repo, run=True).proof.status == status
