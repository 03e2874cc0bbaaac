import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import structs

from outrider.engine.records import to_data
from outrider.engine.score.constants import Constants, parse_scoring_constants
from outrider.engine.score.estimate import ScoreModel
from outrider.engine.score.inputs import ScoreInput
from outrider.engine.score.preview import preview_score
from outrider.engine.score.registry import RegistryEntry, time_decay

amounts = st.floats(-10, 5000)
inputs = st.builds(
    ScoreInput,
    source_token_score=amounts,
    non_code_token_score=amounts,
    non_code_lines=amounts,
    credibility=st.floats(),
    open_pr_count=st.integers(-1, 5),
    merged_pull_requests=st.none() | st.integers(0, 5),
    changes_requested_count=st.integers(0, 9),
)
models = st.builds(
    ScoreModel, st.just(RegistryEntry(0.1)), name=st.sampled_from(["pending_saturation_model", "density"])
)


@given(models, inputs)
def test_a_score_is_within_its_cap_and_no_scenario_is_worse(model, facts):
    preview = preview_score(model, facts)
    assert 0 <= preview.effective_estimated_score <= preview.score_estimate.base_score_cap
    assert all(
        case.effective_estimated_score >= preview.effective_estimated_score for case in preview.scenario_previews
    )


@given(st.floats(0, 1e12), st.floats(0, 1e12))
def test_a_score_never_recovers_with_age(age, more):
    assert 0.05 <= time_decay(age + more) <= time_decay(age) <= 1


@pytest.mark.parametrize("name", Constants.__struct_fields__)
def test_any_constant_may_be_zero(name):
    model = ScoreModel(RegistryEntry(0.1), structs.replace(Constants(), **{name: 0}))
    facts = ScoreInput(source_token_score=50, non_code_token_score=9, non_code_lines=9, apply_time_decay=True)
    assert preview_score(model, facts).effective_estimated_score > 0


def test_a_fixed_base_has_no_cap():
    preview = preview_score(ScoreModel(RegistryEntry(0.1, fixed_base_score=0)), ScoreInput(source_token_score=50))
    assert preview.effective_estimated_score == 0
    assert "baseScoreCap" not in to_data(preview.score_estimate)


@pytest.mark.parametrize(
    ("spelling", "value"),
    [("1_500", 1500), ("-.5", -0.5), ("+2.", 2), ("1e-2  # why", 0.01), ("3\r", 3), ("3 * 2", None), ("1e999", None)],
)
def test_numbers_in_source(spelling, value):
    assert parse_scoring_constants(f"MIN_CREDIBILITY = {spelling}\n").constants.get("MIN_CREDIBILITY") == value


@given(st.text("0123456789_.eE+- #\r\n") | st.text())
def test_any_source_gives_known_names_only(tail):
    assert parse_scoring_constants(f"MIN_CREDIBILITY = {tail}").names in ((), ("MIN_CREDIBILITY",))
