"""The six guarantees of the learning review, and its laws."""

from collections import defaultdict
from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from outrider.engine.learn.episodes.episode import Episode
from outrider.engine.learn.episodes.packet import Limits, build_packet
from outrider.engine.learn.episodes.review import GroupDecision, Review, apply_review, validate_review
from outrider.engine.learn.episodes.signals import EvidenceRef, LearningSignal
from outrider.engine.records import to_json
from outrider.operations import call
from outrider.operations.learn.episodes import build_episodes
from outrider.operations.learn.events import CallerEvent
from outrider.operations.learn.loop_validation import validate_loop_review

CORRECTION = LearningSignal(user_correction=True)


def corrected(number, *targets, **fields):
    fields = {"learning_signals": (CORRECTION,), "evidence_refs": (EvidenceRef("event", f"e{number}"),)} | fields
    return Episode(f"episode:{number:016x}", target_keys=tuple(f"{target:020x}" for target in targets), **fields)


def repair_session(session, command="pytest", path="app.py", prompt="Fix it", **last):
    steps = [
        {"type": "user", "user_text": prompt},
        {"tool_name": "Bash", "command_text": command, "success": False},
        {"tool_name": "Edit", "file_path": path},
        {"tool_name": "Bash", "command_text": command, "success": True, **last},
    ]
    return [
        CallerEvent(session_id=session, evidence_ref=EvidenceRef("event", f"e{n}"), **step)
        for n, step in enumerate(steps)
    ]


def match_all(packet):
    decisions = tuple(
        GroupDecision(g.group_ref, "match", "recurring-correction", g.episode_refs, g.evidence_refs, g.reason_codes)
        for g in packet.groups
    )
    return Review(1, packet.source_digest, packet.packet_digest, decisions)


def repaired(episode):
    model = build_episodes(repair_session("s")).episodes[0]
    return replace(episode, repair=model.repair)


@st.composite
def histories(draw):
    episodes = []
    for number in range(draw(st.integers(0, 9))):
        episode = corrected(
            number,
            *draw(st.sets(st.integers(0, 3))),
            learning_signals=draw(st.sampled_from([(CORRECTION,), (CORRECTION,), ()])),
            protective_intervention_observed=draw(st.integers(0, 5)) == 5,
        )
        episodes.append(repaired(episode) if draw(st.booleans()) else episode)
    return episodes


def test_1_the_loop_stays_a_candidate_and_so_stays_valid():
    stale = LearningSignal("stale-or-conflicting-asset", "old-rule")
    episodes = [corrected(1, 7, learning_signals=(CORRECTION, stale)), corrected(2, 7)]
    packet = build_packet(episodes)
    result = apply_review(episodes, packet, match_all(packet)).result
    assert (result.status, result.learning_loop.status) == ("reviewed", "candidate")
    assert validate_loop_review(result.learning_loop) == ()
    assert validate_loop_review(replace(result.learning_loop, status="reviewed"))


def test_2_no_decision_sees_a_signal_that_another_added():
    episodes = [corrected(1, 7), corrected(2, 7, 8), corrected(3, 8)]
    packet = build_packet(episodes)
    matches = apply_review(episodes, packet, match_all(packet)).result.matches
    assert [match.normalized_signature for match in matches] == [group.pattern_signature for group in packet.groups]
    assert len(matches) == 2


def test_3_a_subsumed_group_is_collapsed_and_reported_apart_from_the_limit():
    packet = build_packet([corrected(1, 7, 8), corrected(2, 7, 8), corrected(3, 7)], Limits(max_groups=1))
    assert [len(group.episode_refs) for group in packet.groups] == [3]
    assert packet.coverage.reason_codes == ("subsumed-group-collapsed",)


def test_4_a_blocked_hook_keeps_its_episode_out_of_every_group():
    events = repair_session("a") + repair_session("b", hook_decision="blocked")
    packet = build_packet(build_episodes(events).episodes)
    assert packet.groups == ()
    assert [facts.facts.same_check_repair for facts in packet.episode_facts] == ["true", "true"]
    assert packet.coverage.protective_episode_count == 1


def test_5_an_episode_ref_is_its_id():
    episodes = build_episodes(repair_session("a") + repair_session("b")).episodes
    assert build_packet(episodes).groups[0].episode_refs == tuple(sorted(episode.id for episode in episodes))


def test_6_a_target_a_route_or_a_check_is_enough():
    shared = {
        "same-target": lambda number: corrected(number, 7),
        "same-task-route": lambda number: corrected(number, task_route="release"),
        "same-check": lambda number: repaired(corrected(number)),
    }
    for reason, make in shared.items():
        (group,) = build_packet([make(1), make(2)]).groups
        assert set(group.reason_codes) & shared.keys() == {reason}


@given(histories())
def test_groups_are_those_that_comparing_every_pair_gives(episodes):
    packet = build_packet(episodes)
    members = defaultdict(set)
    for one, other in combinations([facts for facts in packet.episode_facts if not facts.is_protective], 2):
        identity = frozenset(one.target_refs + one.check_refs) & set(other.target_refs + other.check_refs)
        shape = frozenset(one.friction_kinds) & set(other.friction_kinds)
        if identity and shape:
            members[identity, shape] |= {one.episode_ref, other.episode_ref}
    expected = [sorted(refs) for refs in members.values() if not any(refs < others for others in members.values())]
    assert sorted(list(group.episode_refs) for group in packet.groups) == sorted(expected)
    assert packet.coverage.subsumed_group_count == len(members) - len(expected)


@given(histories())
def test_no_published_group_is_subsumed_or_protective(episodes):
    groups = [set(group.episode_refs) for group in build_packet(episodes).groups]
    protective = {episode.id for episode in episodes if episode.protective_intervention_observed}
    assert not any(one < other or one & protective for one in groups for other in groups)


@given(histories(), st.randoms(), st.integers(1, 10))
def test_the_order_of_episodes_changes_nothing(episodes, random, most):
    shuffled = random.sample(episodes, len(episodes))
    assert to_json(build_packet(shuffled, Limits(most))) == to_json(build_packet(episodes, Limits(most)))


@given(histories(), st.randoms())
def test_the_order_of_decisions_changes_nothing_and_the_loop_stays_a_candidate(episodes, random):
    packet = build_packet(episodes)
    review = match_all(packet)
    shuffled = replace(review, decisions=tuple(random.sample(review.decisions, len(review.decisions))))
    applied = apply_review(episodes, packet, review)
    assert to_json(apply_review(episodes, packet, shuffled)) == to_json(applied)
    assert applied.result.learning_loop.status == "candidate"
    assert validate_loop_review(applied.result.learning_loop, [episode.id for episode in episodes]) == ()


@given(st.text("ghjkqwxyz", min_size=8, max_size=12))
def test_nothing_private_reaches_a_packet_or_a_result(private):
    events = [
        event
        for n in (1, 2)
        for event in repair_session(f"{private}-{n}", f"pytest {private}", f"{private}.py", private)
    ]
    episodes = build_episodes(events).episodes
    packet = build_packet(episodes)
    applied = apply_review(episodes, packet, match_all(packet))
    assert private in to_json(episodes)
    assert len(applied.result.matches) == 1
    assert private not in to_json([packet, applied])


JSON = st.recursive(
    st.none() | st.integers() | st.text(max_size=3),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["id", "limits", "decisions", "coverage"]), inner),
    max_leaves=6,
)


@given(JSON, JSON, JSON)
def test_validators_answer_any_value_with_messages(episodes, packet, review):
    assert call("validate_native_learning_candidate_review", {"episodes": episodes, "packet": packet, "review": review})
    assert validate_review([], build_packet([]), review)
    assert validate_loop_review(review)


def test_ten_thousand_episodes_that_share_a_check_are_one_group():
    model = repaired(corrected(0))
    episodes = [replace(model, id=f"episode:{n:016x}", target_keys=(f"{n:020x}",)) for n in range(10_000)]
    assert [len(group.episode_refs) for group in build_packet(episodes).groups] == [10_000]


def test_applying_a_review_keeps_a_record_of_every_episode_given():
    episodes = [corrected(1, 7), corrected(2, 7), corrected(1, 7)]
    packet = build_packet(episodes)
    loop = apply_review(episodes, packet, match_all(packet)).result.learning_loop
    assert [record.episode_id for record in loop.episode_records] == [episode.id for episode in episodes]
    assert loop.candidates[0].current_cost.episode_count == 2
