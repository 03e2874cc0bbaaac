"""What must the agent read?"""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from outrider.engine.records import Record
from outrider.engine.repomap.corpus import Corpus
from outrider.engine.repomap.focus import Relevance, TestFinder, describe_folders, prominence
from outrider.engine.repomap.history import Changes
from outrider.engine.repomap.outline import DEFAULT_BUDGET, UNSUPPORTED, Entry, Fitted, fit_outline
from outrider.engine.repomap.ranking import OVERVIEW_WEIGHTS, TASK_WEIGHTS, Ranking, overview_signals, task_signals
from outrider.engine.repomap.task import Task
from outrider.engine.repomap.wording import Wording
from outrider.engine.syntax import language_of
from outrider.errors import InputError
from outrider.sources.files import StrPath
from outrider.sources.progress import Progress, no_progress
from outrider.workflows._code_base import CodeBase

__all__ = ["RankedFile", "RepoMap", "SkippedFile", "map_repository"]

# Only the files that the outline has room for are parsed: at first one for this many characters.
_CHARACTERS_PER_FILE = 700
_MIN_FILES_OUTLINED = 4


class RankedFile(Record, frozen=True):
    path: str
    score: float
    reasons: tuple[str, ...]
    tests: tuple[str, ...]


class SkippedFile(Record, frozen=True):
    path: str
    reason: str


class RepoMap(Record, frozen=True):
    files: tuple[RankedFile, ...]
    """Best first."""
    outline: str
    truncated: bool
    """The outline leaves out files or symbols."""
    skipped: tuple[SkippedFile, ...]


def map_repository(
    repo: StrPath = ".",
    *,
    rev: str | None = None,
    task: str | None = None,
    budget: int = DEFAULT_BUDGET,
    limit: int = 20,
    progress: Progress = no_progress,
) -> RepoMap:
    """Rank the code in a folder and outline the best files within `budget` characters.

    With a `task`, whose first line is its title, the best files are those that its fix is likely to touch. With none,
    they are those that a newcomer should read. `rev` reads a commit in place of the files on disk, and nothing newer.
    `limit` is the number of files to list, or 0 for all.
    """
    if min(budget, limit) < 0:
        raise InputError("the budget and the limit cannot be negative")
    if task is not None and not task.strip():
        raise InputError("the task is empty; describe it, or leave it out for an overview")
    query = Task(task or "")
    code = CodeBase(repo, rev, progress)
    corpus = Corpus(code.snapshot.blobs, code.counts(), query.wanted_keys)
    changes, wording = Changes(corpus, code.history()), Wording(corpus, query)
    if wording.importance.any() or query.mentions():
        ranking = Ranking(task_signals(corpus, changes, query, wording, code.sequences), TASK_WEIGHTS)
        relevance, heading = Relevance(query, wording.importance), ""
    else:
        ranking = Ranking(overview_signals(corpus, changes), OVERVIEW_WEIGHTS)
        relevance, heading = None, describe_folders(corpus.files, budget // 8)

    finder = TestFinder(corpus, ranking.scores)
    files = tuple(
        RankedFile(corpus.files[i].path, float(ranking.scores[i]), tuple(ranking.reasons(i)), finder.tests_of(i))
        for i in ranking.order[: limit or None]
    )
    paths = [corpus.files[index].path for index in ranking.order]
    outline = _outline(
        code, paths, budget - len(heading), relevance, lambda place: finder.tests_of(ranking.order[place])
    )
    skipped = {path: UNSUPPORTED for path in paths if not language_of(path)} | code.snapshot.skipped
    return RepoMap(
        files, heading + outline.text, outline.truncated, tuple(SkippedFile(*row) for row in sorted(skipped.items()))
    )


def _outline(
    code: CodeBase,
    paths: Sequence[str],
    budget: int,
    relevance: Relevance | None,
    tests: Callable[[int], tuple[str, ...]],
) -> Fitted:
    """Outline more and more of the paths, until the budget is spent."""
    entries: list[Entry] = []
    scores: list[list[float]] = []
    count = max(budget // _CHARACTERS_PER_FILE, _MIN_FILES_OUTLINED)
    while True:
        for entry, text in code.outline(paths[len(entries) : count]):
            scores.append(relevance.of(entry, text) if relevance else prominence(entry))
            entries.append(replace(entry, tests=tests(len(entries)) if relevance else ()))
        fitted = fit_outline(entries, budget, scores, len(paths) - len(entries))
        if len(entries) == len(paths) or fitted.truncated:
            return fitted
        count *= 2
