import gzip

import pytest

from outrider import InputError, create_plan
from outrider.report.pages import write_page
from outrider.sources.outputs import check_text_target

PAGE = "<!doctype html>\n<title>New</title>"


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("log.jsonl", b'{"type": "user"}\n'),
        ("issues.html", '[{"number": 1}]'.encode("utf-16")),
        ("issues.gz", gzip.compress(b"[]", mtime=0)),
        ("chat.md", b"# aider chat started\n"),
    ],
    ids=["log", "misnamed export", "gzip", "notes"],
)
def test_a_page_replaces_no_data(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(InputError, match="not an HTML page"):
        write_page(tmp_path / name, PAGE)
    assert (tmp_path / name).read_bytes() == data


@pytest.mark.parametrize(("name", "text"), [("report", "<!doctype html>\nOld"), ("page.html", "Old"), ("tmp1", "")])
def test_a_page_replaces_a_page_or_an_empty_file(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    write_page(tmp_path / name, PAGE)
    assert (tmp_path / name).read_text() == PAGE


def test_prose_is_added_to_no_input(tmp_path):
    guide, log = tmp_path / "AGENTS.md", tmp_path / "log"
    guide.write_text("[Style](style.md)\n")
    log.write_text('{"type": "user"}\n')
    check_text_target(guide, [log])
    for target, inputs in ((log, []), (guide, [guide])):
        with pytest.raises(InputError, match="is an input"):
            check_text_target(target, inputs)


def test_a_plan_does_not_replace_its_own_steps(tmp_path):
    steps = tmp_path / "steps.yml"
    steps.write_text("- {id: a, title: A}\n")
    with pytest.raises(InputError, match="the steps themselves"):
        create_plan(steps, steps=steps, force=True)
