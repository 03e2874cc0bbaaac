import json
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from outrider.engine.plan import Outcome, Plan, RawStep, Stage, Step, plan_json, read_plan, template_steps
from outrider.errors import InputError
from outrider.operations import call

ids = st.sampled_from("abcdef")
titles = st.text(min_size=1, max_size=20)
raw_steps = st.builds(RawStep, ids, titles, depends_on=st.lists(ids, max_size=2), max_attempts=st.floats())
plans = st.lists(raw_steps, max_size=6, unique_by=lambda step: step.id).map(Plan.build)


@given(plans)
def test_a_plan_runs_to_its_end_exactly_if_it_is_valid(plan):
    while plan.ready_steps:
        step_id = plan.ready_steps[0].id
        plan = plan.start(step_id).record(step_id, "completed")
    assert plan.is_blocked == bool(plan.errors)
    assert plan.is_fully_completed == (not plan.errors and not plan.is_empty)


@given(plans)
def test_the_order_loses_no_step_and_puts_dependencies_first(plan):
    order = [step.id for step in plan.ordered_steps]
    assert sorted(order) == sorted(step.id for step in plan.steps)
    if not plan.errors:
        assert all(order.index(name) < order.index(step.id) for step in plan.steps for name in step.depends_on)


@given(plans, st.lists(st.tuples(ids, st.sampled_from(get_args(Outcome)), st.none() | titles)))
def test_any_history_keeps_a_plan_within_its_limits(plan, results):
    for result in results:
        plan = plan.record(*result)
    assert all(step.attempts <= step.max_attempts for step in plan.steps)
    assert read_plan(json.loads(plan_json(plan))) == plan
    assert plan.to_markdown().count("\n") + 1 == max(1, len(plan.steps))


@pytest.mark.parametrize("stage", get_args(Stage))
def test_every_template_is_a_valid_plan_whatever_its_subject(stage):
    plan = Plan.build(template_steps(stage, "long\n" * 500, "live"))
    assert read_plan(json.loads(plan_json(plan))).errors == ()
    assert call(f"{stage}_plan_template", {}) == template_steps(stage)


def test_the_checklist_keeps_text_inert():
    steps = (
        Step("b", "Two\n- [x] <b>", depends_on=("a",), max_attempts=3, attempts=1, last_error="a|b"),
        Step("a", "One", status="completed"),
        Step("c", "Three", status="skipped"),
    )
    assert Plan(steps).to_markdown().split("\n") == [
        "- [x] One (completed)",
        "- [ ] Three (skipped)",
        r"- [ ] Two - \[x\] \<b\> (pending, 1/3 attempts): a\|b",
    ]


def test_a_long_chain_is_no_deep_recursion():
    plan = Plan.build(RawStep(str(n), depends_on=(str((n + 1) % 5000),)) for n in range(5000))
    assert len(plan.errors) == 1


STEP = {"id": "a", "title": "A", "dependsOn": [], "maxAttempts": 1, "status": "pending", "attempts": 0}


@pytest.mark.parametrize(
    "fault",
    [
        {"id": ""},
        {"title": "x" * 301},
        {"actionClass": "x" * 61},
        {"dependsOn": ["a"] * 51},
        {"maxAttempts": 11},
        {"attempts": -1},
        {"status": "done"},
        {"lastError": "x" * 2001},
        {"owner": "ann"},
    ],
    ids=lambda fault: next(iter(fault)),
)
def test_a_document_is_held_to_the_limits(fault):
    with pytest.raises(InputError, match=next(iter(fault))):
        read_plan({"steps": [STEP | fault]})
