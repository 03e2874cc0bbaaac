"""Whatever the user has set for git, every reader of a repository gives the same answer."""

import os

import pytest

import outrider

HOSTILE = """
[blame]
    ignoreRevsFile = .no-such-file
    showEmail = true
[color]
    ui = always
    diff = always
    grep = always
    branch = always
    status = always
[column]
    ui = always
[core]
    abbrev = 5
    quotePath = true
[diff]
    algorithm = patience
    context = 0
    external = false
    mnemonicPrefix = true
    noprefix = true
    orderFile = .no-such-file
    relative = true
    renames = copies
    suppressBlankEmpty = true
[format]
    pretty = oneline
[grep]
    column = true
    lineNumber = true
    patternType = fixed
[i18n]
    logOutputEncoding = UTF-16
[log]
    abbrevCommit = true
    date = relative
    decorate = full
    follow = true
    showRoot = false
    showSignature = true
[status]
    showUntrackedFiles = no
    short = true
    branch = true
"""


def answers(repo):
    results = (
        outrider.check(repo),
        outrider.check(repo, head="HEAD"),
        outrider.policy(repo),
        outrider.map_repository(repo, task="The total is wrong"),
        outrider.brief(repo, task="The total is wrong"),
    )
    return [outrider.to_json(result) for result in results]


def test_no_setting_changes_an_answer(repo, home, monkeypatch):
    manifest = '[project]\nname = "p"\ndependencies = ["click"]\n'
    repo.commit({"pyproject.toml": manifest, "a.py": "import yaml\n", "CONTRIBUTING.md": "Disclose any use of AI.\n"})
    repo.commit({"tötal.py": "def total():\n\n    return 1\n"}, "Add the tötal")
    repo.git("switch", "--quiet", "--create", "work")
    repo.commit({"tötal.py": "import yaml\n\ndef total():\n\n    breakpoint()\n    return yaml\n"}, "Fix the tötal")
    repo.write({"new.js": "debugger;\n"})
    plain = answers(repo)
    assert "debug_leftover" in plain[0]
    (home / ".gitconfig").write_text(HOSTILE)
    monkeypatch.setenv("OUTRIDER_HOME", str(home / "without-caches"))
    monkeypatch.setenv("GIT_DIFF_OPTS", "--unified=0")
    monkeypatch.setenv("GIT_CONFIG_PARAMETERS", "'color.diff=always'")
    assert answers(repo) == plain


@pytest.mark.parametrize("version", ["2.30.9", "1.8.3.1"])
def test_a_git_that_would_ignore_the_safety_settings_is_refused(repo, outrider, tmp_path, version):
    program = tmp_path / "bin" / "git"
    program.parent.mkdir()
    program.write_text(f"#!/bin/sh\necho git version {version}\n")
    program.chmod(0o755)
    done = outrider("check", repo, env={"PATH": f"{program.parent}:{os.environ['PATH']}"})
    assert done.returncode == 3
    assert "install git 2.31 or newer" in done.stderr
