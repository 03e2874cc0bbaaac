"""Collecting the real documents, and refusing to fit without them."""

import subprocess
import sys
from pathlib import Path

from bench import policy_examples
from outrider.engine.policy import weighing
from outrider.workflows.github import connect


def test_a_fit_without_documents_is_refused_and_leaves_the_weights(tmp_path):
    weights = Path(weighing.__file__).with_name("weights.txt")
    before = weights.read_bytes()
    line = [sys.executable, "-m", "bench.policy_fit", "--documents", tmp_path, "--clones", tmp_path]
    done = subprocess.run(line, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert (done.returncode, weights.read_bytes()) == (2, before)
    assert "bench.policy_examples" in done.stderr


def test_the_listed_documents_are_fetched_at_their_commits(github, tmp_path, monkeypatch):
    (tmp_path / "list.txt").write_text("banned|acme/tool|0a1b2c|docs/AI.md\nsilent|acme/gone|0a1b2c|README.md\n")
    monkeypatch.setattr(policy_examples, "DATA", tmp_path)
    monkeypatch.setattr(policy_examples, "REAL_SETS", ["list.txt"])
    github.add("acme/tool", {"docs/AI.md": "No AI."})
    with connect() as client:
        policy_examples.collect(tmp_path / "documents", None, client)
    [example] = policy_examples.real_documents("list.txt", tmp_path / "documents")
    assert (example.text, example.stances) == ("No AI.", {"banned"})
    assert {request.query["ref"] for request in github.requests} == {"0a1b2c"}
