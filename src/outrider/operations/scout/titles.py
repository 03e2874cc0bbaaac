"""The risk that others are on the same work, judged by titles that are equal or contain one another."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from outrider.engine.text import fold, squeeze
from outrider.operations.scout.candidates import IssueMetadata

__all__ = ["title_dup_risk", "title_dup_risks"]

_SHORTEST_CONTAINED = 12


def title_dup_risk(issue: IssueMetadata, peers: list[IssueMetadata]) -> float:
    """n / (n + 1), for the n peers in its repository whose title equals, contains or is contained in its own."""
    return title_dup_risks([issue, *peers])[0]


def title_dup_risks(candidates: Sequence[IssueMetadata]) -> list[float]:
    """`title_dup_risk` of each candidate among them all."""
    titles = [squeeze(candidate.title).lower() for candidate in candidates]
    by_repo, by_issue = defaultdict(list), defaultdict(list)
    for index, candidate in enumerate(candidates):
        by_repo[fold(candidate.repo_full_name)].append(index)
        by_issue[fold(candidate.repo_full_name), candidate.issue_number].append(index)
    counts = [0] * len(candidates)
    for groups, sign in ((by_repo.values(), 1), (by_issue.values(), -1)):  # an issue is not its own peer
        for group in (group for group in groups if len(group) > 1):
            overlaps = _count_overlaps(titles[index] for index in group)
            for index in group:
                counts[index] += sign * overlaps[titles[index]]
    return [count / (count + 1) if title else 1.0 for title, count in zip(titles, counts, strict=True)]


def _count_overlaps(titles: Iterable[str]) -> Counter[str]:
    copies = Counter(titles)
    overlaps = Counter({title: count - 1 for title, count in copies.items()})
    for part, whole in _containments([title for title in copies if len(title) >= _SHORTEST_CONTAINED]):
        overlaps[part] += copies[whole]
        overlaps[whole] += copies[part]
    return overlaps


def _containments(titles: list[str]) -> Iterator[tuple[str, str]]:
    from ahocorasick_rs import BytesAhoCorasick, Implementation

    encoded = [title.encode(errors="surrogatepass") for title in titles]
    index = BytesAhoCorasick(encoded, implementation=Implementation.NoncontiguousNFA)
    for whole, text in enumerate(encoded):
        for part in {match[0] for match in index.find_matches_as_indexes(text, overlapping=True)} - {whole}:
            yield titles[part], titles[whole]
