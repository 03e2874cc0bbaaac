import pytest
from hypothesis import given
from hypothesis import strategies as st

from outrider.engine.map.digest import keys_of, sequence_of
from outrider.engine.tokens import spelled_terms, split_identifier, terms


@pytest.mark.parametrize(
    ("identifier", "parts"),
    [
        ("parseHTTPDate_v2", "parse http date v 2"),
        ("MAX_SIZE", "max size"),
        ("getURLs", "get urls"),
        ("__init__", "init"),
    ],
)
def test_identifiers_split(identifier, parts):
    assert split_identifier(identifier) == parts.split()


def test_terms_are_stemmed_parts_and_the_whole():
    assert (
        terms("The parseDates helper") == terms("the PARSE_DATES helpers") == ["pars", "date", "parsedates", "helper"]
    )


def test_other_scripts_and_typographic_marks():
    assert terms("“Café” 生成import—paths") == ["café", "生", "成", "import", "path"]


@given(st.text(), st.text())
def test_terms_of_a_text_are_those_of_its_parts(first, second):
    assert terms(f"{first} {second}") == terms(first) + terms(second)


@given(st.text())
def test_files_and_tasks_get_the_same_keys(text):
    assert sequence_of(text).tolist() == keys_of(terms(text)).tolist()


@given(st.text(st.sampled_from("aB_ é1\n生-URLs")))
def test_each_term_is_spelled_by_characters_that_give_it(text):
    spelled = spelled_terms(text)
    assert [term for term, _, _ in spelled] == terms(text)
    assert all(term in terms(text[start:end]) for term, start, end in spelled)
