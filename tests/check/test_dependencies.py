"""`undeclared_dependency` asks git whether the base already uses a package."""

import pytest

from outrider.workflows.check import check

PROJECTS = [
    ("pyproject.toml", "py", "if True:\n\timport {}\n"),
    ("package.json", "js", "const it = require('{}');\n"),
    ("Cargo.toml", "rs", "use {}::Thing;\n"),
    ("pom.xml", "java", "import net.{}.Thing;\n"),
    ("Gemfile", "rb", "require '{}'\n"),
]


@pytest.mark.parametrize(("manifest", "extension", "line"), PROJECTS)
def test_a_package_that_the_base_uses_is_known_whatever_the_settings_of_git_grep(repo, manifest, extension, line):
    repo.commit({manifest: "\n", f"src/old.{extension}": line.format("known") + line.format("stranger_too")})
    for key, value in (("grep.lineNumber", "true"), ("grep.column", "true"), ("color.grep", "always")):
        repo.git("config", key, value)
    repo.git("config", "grep.patternType", "fixed")
    plain = line.removeprefix("if True:\n\t")
    repo.write({f"src/new.{extension}": plain.format("known") + plain.format("stranger")})
    findings = [finding for finding in check(repo).patch_findings if finding.code == "undeclared_dependency"]
    assert [finding.line for finding in findings] == [2]
