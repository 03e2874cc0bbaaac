import json

import pytest

BAN = "We do not accept AI-generated contributions."


def test_conditions_are_shown_with_their_sentences(outrider, repo):
    repo.write({"CONTRIBUTING.md": "## AI\n\nYou must disclose AI use.\nNo AI-generated art."})
    done = outrider("policy", "repo")
    assert done.returncode == 0
    assert done.stdout.splitlines() == [
        "repo: conditional. Some AI work is accepted, with a duty or a limit.",
        "  disclosure: Say that AI was used, in the description, a checkbox or a commit trailer.",
        '    CONTRIBUTING.md:3: "You must disclose AI use."',
        '  limit: CONTRIBUTING.md:4: "No AI-generated art."',
    ]


def test_a_ban_exits_1_and_the_json_has_one_row_a_target(outrider, repo):
    done = outrider("policy", "-", "repo", "--json", stdin=BAN)
    banned, silent = json.loads(done.stdout)
    assert done.returncode == 1
    assert banned == {
        "target": "-",
        "stance": "banned",
        "allowed": False,
        "conditions": [],
        "evidence": [{"path": "-", "line": 1, "text": BAN, "shows": ["ban"]}],
        "elsewhere": [],
        "skipped": [],
        "pullRequests": [],
        "error": None,
    }
    assert (silent["target"], silent["stance"]) == ("repo", "silent")


def test_quoted_text_cannot_steer_the_terminal(outrider):
    done = outrider("policy", "-", stdin="No AI-generated code \x1b[2J.")
    assert "No AI-generated code" in done.stdout
    assert "\x1b" not in done.stdout


def test_a_failing_repository_exits_3_and_loses_no_other(outrider, github):
    github.add("acme/tool", {"CONTRIBUTING.md": "AI-assisted patches are welcome."})
    done = outrider("policy", "acme/gone", "acme/tool", "--json")
    assert done.returncode == 3
    assert [row["stance"] for row in json.loads(done.stdout)] == ["unclear", "welcome"]
    assert "acme/gone was not found" in done.stderr


@pytest.mark.parametrize(("target", "message"), [("nowhere.md", "is not a file"), ("logo.png", "is not text")])
def test_a_bad_target_gets_one_message(outrider, tmp_path, target, message):
    (tmp_path / "logo.png").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR")
    done = outrider("policy", target)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert message in done.stderr
