"""Task Episodes, the review packet and the Learning Loop."""

from outrider.engine.learn.episodes.episode import Episode
from outrider.engine.learn.episodes.loop import build_loop_review
from outrider.engine.learn.episodes.packet import build_packet
from outrider.engine.learn.episodes.review import apply_review, validate_review
from outrider.errors import InputError
from outrider.operations import Table
from outrider.operations.learn.episodes import build_episodes
from outrider.operations.learn.loop_validation import validate_loop_review
from outrider.operations.wire import convert


def _validate_review(episodes: object, packet: object, review: object) -> tuple[str, ...]:
    """What is wrong with the episodes, their packet or its review. Empty if nothing is."""
    try:
        return validate_review(convert(episodes or [], list[Episode], tolerant=True), packet, review)
    except InputError as error:
        return (f"the episodes are not valid: {error}",)


OPERATIONS: Table = {
    "build_task_episodes": build_episodes,
    "build_native_learning_review_packet": build_packet,
    "validate_native_learning_candidate_review": _validate_review,
    "apply_native_learning_candidate_review": apply_review,
    "build_learning_loop_review": build_loop_review,
    "validate_learning_loop_review": validate_loop_review,
}
