"""Finding the policy in folders, commits and on GitHub."""

import pytest

from outrider.sources.policy_documents import MAX_DOCUMENTS
from outrider.sources.trees import MAX_DOCUMENT_BYTES
from outrider.workflows.policy import policy

BAN = "We do not accept AI-generated contributions."
DISCLOSE = "If you use AI, you must disclose it in your pull request."


def quoted(result):
    return [quote.path for quote in result.evidence]


@pytest.mark.parametrize(
    "path",
    [
        "CONTRIBUTING",
        "Contributing.markdown",
        ".github/contributing.rst",
        "DOCS/contribute.adoc",
        "doc/source/development/contributing.txt",
        "docs/contributing/index.md",
        "src/contributing/getting-started.md",
        "AI_POLICY.md",
        ".github/llm-policy.md",
        "AI-USAGE.md",
        "policies/generative-ai.md",
        "doc/internals/ai-generated-code-policy.rst",
        "AGENTS.md",
        ".github/copilot-instructions.md",
        "readme.rst",
        "CODE_OF_CONDUCT.md",
        "pull_request_template.md",
        ".github/PULL_REQUEST_TEMPLATE/fix.md",
    ],
)
def test_the_usual_places_are_read(repo, path):
    repo.write({path: BAN})
    assert quoted(*policy(repo)) == [path]


@pytest.mark.parametrize(
    "path",
    [
        "vendor/lib/CONTRIBUTING.md",
        "tests/data/AI_POLICY.md",
        "docs/AGENTS.md",
        "docs/policy.md",
        "ai_policy.py",
        "llms.txt",
    ],
)
def test_other_files_do_not_speak_for_the_project(repo, path):
    repo.write({path: BAN})
    assert policy(repo)[0].stance == "silent"


@pytest.mark.parametrize(
    "link",
    ["../rules/tools.md", "/rules/Tools.md#ai", "rules/tools", "https://github.com/acme/tool/blob/main/rules/tools.md"],
)
def test_a_link_to_the_rule_is_followed(repo, link):
    repo.write({".github/CONTRIBUTING.md": f"Read our [AI policy]({link}).", "rules/tools.md": BAN})
    for result in policy(repo, repo.path / ".github/CONTRIBUTING.md"):
        assert (result.stance, quoted(result), result.elsewhere) == ("banned", ["rules/tools.md"], ())


def test_a_link_out_of_the_repository_is_not_followed(repo):
    repo.write({"CONTRIBUTING.md": "Read our [AI policy](../rule.md).", "../rule.md": BAN})
    assert policy(repo)[0].stance == "unclear"


def test_documents_that_link_to_each_other_are_read_once(repo):
    repo.write({"CONTRIBUTING.md": "See the [AI policy](a.md).", "a.md": f"{DISCLOSE} [Contributing](CONTRIBUTING.md)"})
    assert quoted(*policy(repo)) == ["a.md"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_saved_on_windows_read_the_same(repo, encoding):
    repo.write({"CONTRIBUTING.md": "Closed\r\n------\r\n\r\nNo AI-generated\r\ncode.\r\n".encode(encoding)})
    assert [(quote.line, quote.text) for quote in policy(repo)[0].evidence] == [(4, "No AI-generated code.")]


def test_a_bare_repository_is_read_at_its_head(repo, tmp_path):
    repo.commit({"docs/CONTRIBUTING.md": BAN})
    repo.git("clone", "--quiet", "--bare", ".", str(tmp_path / "bare"))
    assert quoted(*policy(tmp_path / "bare")) == ["docs/CONTRIBUTING.md"]


def test_a_folder_is_bound_by_its_repository(repo):
    repo.write({"CONTRIBUTING.md": BAN, "parts/one/CONTRIBUTING.md": DISCLOSE})
    assert quoted(*policy(repo.path / "parts/one")) == ["../../CONTRIBUTING.md", "CONTRIBUTING.md"]


def test_a_file_too_large_to_read_could_hold_a_ban(repo):
    repo.write({"CONTRIBUTING.md": DISCLOSE, "AI_POLICY.md": "x" * (MAX_DOCUMENT_BYTES + 1)})
    [result] = policy(repo)
    assert (result.stance, result.conditions, result.skipped[0].path) == ("unclear", ("disclosure",), "AI_POLICY.md")


def test_documents_past_the_limit_are_listed(repo):
    repo.write({f".github/PULL_REQUEST_TEMPLATE/{number:02}.md": "Why?" for number in range(MAX_DOCUMENTS + 1)})
    [result] = policy(repo)
    assert result.stance == "unclear"
    assert [gap.path for gap in result.skipped] == [f".github/PULL_REQUEST_TEMPLATE/{MAX_DOCUMENTS}.md"]


@pytest.mark.parametrize(
    ("path", "line"),
    [
        ("CONTRIBUTING.rst", ".. include:: notes/terms.txt"),
        ("docs/contributing.md", "```{include} ../notes/terms.txt\n```"),
        ("CONTRIBUTING.adoc", "include::notes/terms.txt[]"),
        ("CONTRIBUTING.md", '@import "notes/terms.txt"'),
        ("CONTRIBUTING.md", '--8<-- "notes/terms.txt"'),
        ("CONTRIBUTING.md", "{{#include notes/terms.txt}}"),
        ("CLAUDE.md", "Follow @notes/terms.txt at all times."),
    ],
)
def test_an_include_is_read_and_a_missing_one_is_unclear(repo, path, line):
    repo.write({path: "Be kind. " * 100 + f"\n\n{line}"})
    assert policy(repo)[0].stance == "unclear"
    repo.write({"notes/terms.txt": BAN})
    assert quoted(*policy(repo)) == ["notes/terms.txt"]
    repo.write({"notes/terms.txt": "Be brief."})
    assert policy(repo)[0].stance == "silent"


@pytest.mark.parametrize(
    "files",
    [
        {"CONTRIBUTING.md": "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 12\n"},
        {"AI_POLICY.pdf": b"%PDF-1.7"},
        {"CONTRIBUTING.md": b"\x1f\x8b\x08\0\0\0\0\0\0\x03"},
        {"AI_POLICY.md": "# Tekoäly\n\nEmme ota vastaan koneen kirjoittamaa koodia."},
        {"AI_USAGE.md": "Žádný kód napsaný strojem nepřijímáme."},
        {"CONTRIBUTING.zh-CN.md": "可以使用 AI 编写代码，但必须在 PR 中注明。"},
        {"CONTRIBUTING.md": "本项目禁止提交 AI 生成的代码。".encode("gbk")},
        {"CONTRIBUTING.md": "Мы не принимаем код, написанный нейросетью.".encode("cp1251")},
        {"CONTRIBUTING.md": "Read our [AI policy](docs/gone.md)."},
    ],
)
def test_what_cannot_be_read_is_unclear(repo, files):
    repo.write(files)
    assert policy(repo)[0].stance == "unclear"


def test_a_dangling_symlink_is_unclear_in_a_folder_and_in_a_commit(repo, tmp_path):
    (repo.path / "AI_POLICY.md").symlink_to("gone.md")
    assert policy(repo)[0].stance == "unclear"
    repo.commit()
    repo.git("clone", "--quiet", "--bare", ".", str(tmp_path / "bare"))
    assert policy(tmp_path / "bare")[0].stance == "unclear"


def test_a_repository_on_github_costs_few_requests(github):
    github.add("acme/tool", {"README.md": "Hi", ".github/CONTRIBUTING.md": DISCLOSE, "src/a.py": "", "docs/use.md": ""})
    [result] = policy("acme/tool")
    assert (result.target, result.conditions) == ("acme/tool", ("disclosure",))
    assert len(github.requests) <= 7


def test_an_address_of_a_file_reads_that_file(github):
    github.add("acme/tool", {"AGENTS.md": BAN, "notes/terms.md": DISCLOSE})
    assert quoted(*policy("https://github.com/acme/tool/blob/main/notes/terms.md")) == ["notes/terms.md"]


@pytest.mark.parametrize(
    ("own", "shared", "stance"),
    [
        ({}, "CONTRIBUTING.md", "banned"),
        ({"CONTRIBUTING.md": "Be kind."}, "CONTRIBUTING.md", "silent"),
        (
            {"CONTRIBUTING.md": "https://github.com/acme/.github/blob/main/contributing"},
            "CONTRIBUTING.md",
            "banned",
        ),
        ({"CONTRIBUTING.md": "Be kind."}, "AI_POLICY.md", "banned"),
        ({"AI_POLICY.md": DISCLOSE}, "AI_POLICY.md", "conditional"),
        ({}, "AGENTS.md", "silent"),
    ],
)
def test_the_owner_supplies_what_a_repository_lacks(github, own, shared, stance):
    github.add("acme/tool", {"README.md": "Hi"} | own)
    github.add("acme/.github", {shared: BAN})
    [result] = policy("acme/tool")
    assert result.stance == stance
    assert result.allowed or quoted(result)[0] == f"OWNER/.github/{shared}"


@pytest.mark.parametrize(("failing", "path"), [("CONTRIBUTING.md", ".github/CONTRIBUTING.md"), (r"hub\?", ".github/")])
def test_what_could_not_be_fetched_is_unclear_and_not_absent(github, failing, path):
    github.add("acme/tool", {".github/CONTRIBUTING.md": BAN})
    github.script(f"contents/.*{failing}", 403)
    [result] = policy("acme/tool")
    assert (result.stance, result.allowed, [gap.path for gap in result.skipped]) == ("unclear", True, [path])
