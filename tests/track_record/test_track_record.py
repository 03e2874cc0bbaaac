import json
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import structs

from outrider.engine.track_record import Incident, Outcome, render_markdown, summarise
from outrider.errors import InputError
from outrider.workflows.track_record import track_record
from tests.github_server import TOKEN

NOW = datetime(2026, 7, 4, tzinfo=UTC)
SWITCHED_ON = {".loopover.yml": "trackRecordSummary: {enabled: true}"}
outcomes = st.lists(
    st.builds(Outcome, st.sampled_from(["ann", " Ann", "bob"]), st.sampled_from(["merged", "Not Merged", "open", "?"]))
)


@pytest.fixture
def export(tmp_path):
    rows = [
        {"number": number, "author": {"login": "Ann"}, "state": state, "createdAt": "2025-05-01T00:00:00Z"}
        for number, state in enumerate(["MERGED", "MERGED", "CLOSED", "OPEN"], 1)
    ]
    (tmp_path / "prs.json").write_text(json.dumps(rows))
    return tmp_path / "prs.json"


@given(outcomes)
def test_each_outcome_counts_once_and_open_work_moves_no_rate(rows):
    summary = summarise("ann", rows, NOW)
    assert summary.outcomes.resolved + summary.outcomes.open_ignored + summary.outcomes.ignored == len(rows)
    assert summarise("ann", [*rows, Outcome("ann", "draft")], NOW).merge_rate == summary.merge_rate


@pytest.mark.parametrize(
    ("days", "label"),
    [
        (-3, "0 days"),
        (29, "29 days"),
        (30, "1 month"),
        (364, "12 months"),
        (365, "1 year"),
        (729, "1 year and 11 months"),
    ],
)
def test_tenure_in_words(days, label):
    assert summarise("ann", [Outcome("ann", created_at=NOW - timedelta(days))], NOW).tenure.label == label


def test_clean_conduct_is_claimed_only_after_a_check():
    assert summarise("ann", [], NOW).incidents.label == "not checked"
    assert summarise("ann", [], NOW, [Incident("bob")]).incidents.label.startswith("no active incident")


def test_a_login_may_hold_a_private_word_but_a_label_may_not():
    incident = Incident("wallet_[x]", public_evidence_url="https://example.org/reward")
    summary = summarise("wallet_[x]", [Outcome("wallet_[x]", "open", "secret-id")], NOW, [incident], enabled=True)
    block = render_markdown(summary)
    assert r"wallet\_\[x\]" in block and "example.org/reward" in block
    assert "secret-id" not in block and "%" not in block
    with pytest.raises(InputError, match="private field"):
        render_markdown(structs.replace(summary, tenure=structs.replace(summary.tenure, label="Trust\nScore")))


def test_the_block_is_printed_only_where_it_is_turned_on(outrider, repo, export):
    line = ("track-record", "@ann", repo, "--prs", export, "--now", "2026-07-04")
    off = outrider(*line)
    assert (off.returncode, off.stdout, "trackRecordSummary" in off.stderr) == (0, "", True)
    repo.write(SWITCHED_ON)
    assert outrider(*line).stdout.splitlines() == [
        "### Public track record of ann",
        "",
        "- Resolved pull requests: 3 (2 merged, 1 closed without merging)",
        "- Still open, and not counted: 1",
        "- Merge rate: 67% (2 of 3)",
        "- Tenure: 1 year and 2 months",
        "- Conduct: not checked",
    ]


@pytest.mark.parametrize("token", ["", TOKEN], ids=["search", "graphql"])
def test_from_github(github, monkeypatch, token):
    monkeypatch.setenv("GH_TOKEN", token)
    tool = github.add("acme/tool", SWITCHED_ON)
    tool.pull(1, "One", author="ann", state="merged")
    tool.pull(2, "Two", author="ann", state="closed")
    tool.pull(3, "Three", author="bob", state="merged")
    assert "Merge rate: 50% (1 of 2)" in track_record("ann", "acme/tool").markdown


def test_private_work_is_left_out(github, monkeypatch, repo):
    monkeypatch.setenv("GH_TOKEN", TOKEN)
    github.add("acme/secret", private=True).pull(1, "One", author="ann", state="merged")
    record = track_record("ann", repo)
    assert record.summary.outcomes.resolved == 0
    assert "left out 1 pull request in private repositories" in record.notes


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_incidents_as_people_save_them(repo, export, tmp_path, encoding):
    text = (
        "- login: '@ANN'\n  kind: spam\n  recordedAt: 2026-01-01\n  publicEvidenceUrl:\n- {login: ann, active: false}\n"
    )
    (tmp_path / "incidents.yml").write_text(text, encoding=encoding, newline="\r\n")
    conduct = track_record("ann", repo, pulls=[export], incidents=tmp_path / "incidents.yml").summary.incidents
    assert (conduct.checked_public_records, conduct.active_public_records) == (2, 1)


def test_records_that_name_nobody_are_no_clean_record(repo, export, tmp_path):
    (tmp_path / "incidents.yml").write_text("- {user: ann, kind: ban}")
    with pytest.raises(InputError, match=r"incidents\.yml: .*`login`"):
        track_record("ann", repo, pulls=[export], incidents=tmp_path / "incidents.yml")
    (tmp_path / "incidents.yml").write_text("- {login: ann., kind: ban}")
    with pytest.raises(InputError, match="not a GitHub login"):
        track_record("ann", repo, pulls=[export], incidents=tmp_path / "incidents.yml")
    export.write_text('[{"number": 1, "state": "MERGED"}]')
    with pytest.raises(InputError, match="names no author"):
        track_record("ann", repo, pulls=[export])
