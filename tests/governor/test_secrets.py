"""A credential is neither sent nor stored."""

import pytest

from outrider.engine.governor.submission import Submission
from outrider.store.database import database_path
from outrider.workflows.governor.ask import ask_governor, govern
from outrider.workflows.governor.control import pause_governor, read_ledger, report_run
from tests.governor.scene import PATCH, TEXT, TOKEN, codes


@pytest.mark.parametrize("action", ["open_pr", "open_issue", "comment"])
def test_a_credential_in_the_text_is_denied(live, clone, action):
    assert codes(ask_governor(action, clone, **TEXT | {"title": f"Use {TOKEN}"})) == ["secret_in_text"]
    assert ask_governor(action, clone, **TEXT | {"title": "Use $GITHUB_TOKEN"}).allowed


@pytest.mark.parametrize(("files", "message"), [({"key.py": f"KEY = '{TOKEN}'\n"}, "Call it"), ({}, f"Use {TOKEN}")])
def test_a_credential_in_any_commit_is_denied(live, clone, files, message):
    clone.commit(files, message)
    clone.commit(dict.fromkeys(files), "Drop the key again")
    decision = ask_governor("open_pr", clone, **TEXT)
    assert (decision.verdict, codes(decision)) == ("deny", ["secret"])


def test_no_credential_reaches_the_database(clone):
    clone.git("checkout", "--quiet", "-b", f"fix/{TOKEN}")
    clone.commit({f"notes/{TOKEN}.py": PATCH["greet.py"]})
    ask_governor("open_pr", clone, title=f"Use\n{TOKEN}", description=TOKEN)
    assert "not_examined" in codes(govern(Submission("open_pr", base=TOKEN, folder=str(clone))))
    assert "not_examined" in codes(govern(Submission("comment", target=f"not a name {TOKEN}", folder=str(clone))))
    ask_governor("comment", clone, target=f"acme/{TOKEN}")
    report_run(f"acme/{TOKEN}", turns=1)
    assert report_run(f"acme/{TOKEN}", turns=1).run.usage.turns_taken == 2
    pause_governor(f'It leaked "{TOKEN}" in #7')
    assert '"It leaked "[redacted]" in #7"' in ask_governor("comment", clone).objections[0].detail
    assert len(list(read_ledger())) == 8
    stored = b"".join(file.read_bytes() for file in database_path().parent.glob("outrider.db*"))
    assert TOKEN[4:].lower().encode() not in stored.lower()
