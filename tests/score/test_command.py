import json
import math

import pytest

from outrider.errors import InputError
from outrider.workflows.score import score

BASE = 25 * (1 - math.exp(-1)) + 5 * 59 / 1500
"""For 58 lines of source and 20 of tests."""
ENTRY = {"emission_share": 0.02, "issue_discovery_share": 0, "label_multipliers": {"bug": 1.5}, "maintainer_cut": None}


@pytest.fixture
def branch(repo):
    repo.commit({"README.md": "Hello\n"})
    repo.git("remote", "add", "origin", "https://github.com/acme/tool.git")
    repo.git("checkout", "--quiet", "-b", "work")
    repo.commit({"src/app.py": "x = 1\n" * 58, "logo.png": b"\0\1"})
    repo.write({"tests/test_app.py": "assert x\n" * 20})
    return repo


@pytest.fixture
def save(tmp_path):
    def write(name, content, encoding="utf-8"):
        text = content if isinstance(content, str) else json.dumps(content, indent=1)
        (tmp_path / name).write_text(text, encoding=encoding, newline="\r\n")
        return tmp_path / name

    return write


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_branch_with_its_uncommitted_files(branch, save, encoding):
    report = score(
        branch,
        registry=save("registry.json", {"Acme/Tool": ENTRY, "other/repo": {}}, encoding),
        facts=save("me.yml", "credibility: 0.9\nmergedPullRequests: 4\n", encoding),
        constants=save("constants.py", "OSS_EMISSION_SHARE = 0.5\n", encoding),
        labels=["Bug"],
    )
    assert report.preview.effective_estimated_score == pytest.approx(BASE * 1.5, abs=1e-4)
    assert (report.preview.scoreability_status, report.preview.lane_math.repo_slice) == ("scoreable", 0.01)
    assert "logo.png was not counted: binary" in report.notes


def test_an_entry_overrides_the_constants(branch, save):
    own = {"eligibility": {"min_credibility": 0.2}, "scoring": {"time_decay": {"grace_period_hours": 100}}}
    facts = save("me.json", {"credibility": 0.2, "applyTimeDecay": True, "prAgeHours": 99})
    report = score(branch, registry=save("entry.json", ENTRY | own), facts=facts)
    assert report.preview.effective_estimated_score == pytest.approx(BASE, abs=1e-4)


def test_a_zero_multiplier_that_the_model_passes_over_is_named(branch, save):
    registry = save("entry.json", ENTRY | {"default_label_multiplier": 0})
    assert "by 0" in " ".join(score(branch, registry=registry).notes)
    assert "by 0" not in " ".join(score(branch, registry=registry, labels=["bug"]).notes)


def test_open_work_is_counted_from_the_exports(branch, save):
    def pull(number, repo):
        url = f"https://github.com/{repo}/pull/{number}"
        return {"number": number, "title": f"topic{number}", "state": "OPEN", "author": {"login": "ann"}, "url": url}

    export = save("prs.json", [*(pull(number, "acme/tool") for number in (1, 2, 3)), pull(4, "other/repo")])
    report = score(branch, registry=save("entry.json", ENTRY), issues=[export], login="Ann")
    assert (report.preview.effective_estimated_score, report.reward_risk.action_impact.cleanup_needed) == (0, 1)
    assert report.reward_risk.actions[0].action_kind == "cleanup_existing_prs"


def test_the_command_says_what_it_assumed(outrider, branch):
    shown = outrider("score", "--diff", "-", stdin=branch.git("diff", "main") + "\n")
    assert shown.returncode == 0
    assert "58 of source" in shown.stdout and "no --registry was given" in shown.stdout
    assert json.loads(outrider("score", branch, "--json").stdout)["repoFullName"] == "acme/tool"


@pytest.mark.parametrize(
    ("option", "content", "cause"),
    [
        ("registry", {"acme/tool": {"weight": 3}}, "no emission_share"),
        ("registry", ENTRY | {"emission_share": "lots"}, "emissionShare"),
        ("registry", [], "Expected `object`"),
        ("facts", "credibilty: 1", "unknown field `credibilty`"),
        ("facts", "credibility: .nan", "not a finite number"),
        ("facts", "", "empty"),
        ("constants", "<html>", "no known constant"),
    ],
)
def test_bad_data_is_never_a_plausible_zero(repo, save, option, content, cause):
    with pytest.raises(InputError, match=f"data.*{cause}"):
        score(repo, name="acme/tool", **{option: save("data", content)})
