"""Issues that read like a given one. They are shown to a person, and never declared duplicates.

The score is a cosine over which terms two issues have, with a title's terms counted more. A query reads a bounded
number of postings, those of its rarest terms, so its cost does not grow with the repository.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, count

import numpy as np
from numpy.typing import NDArray

from outrider.engine.issues import Issue
from outrider.engine.tokens import word_terms, words

__all__ = ["SimilarIssues"]

_BODY_CHARACTERS = 2_000
_TITLE_WEIGHT = 1.5
_RARITY_POWER = 0.6
_PIVOT = 0.75
"""How far a score is divided by an issue's own length, and not by the mean. The plain cosine favours short issues."""
_STEM_LETTERS = 5
"""`recursive` and `recursion`, or `config` and `configuration`, are one term."""
_CITED_GAIN = 1.5
_MOST_POSTINGS = 3_000
_LEAST_SCORE = 0.05
_ADDRESS = re.compile(r"https?://\S+")
_CITATION = re.compile(r"#(\d{1,15})")

_Indexes = NDArray[np.intp]


class SimilarIssues:
    def __init__(self, issues: Sequence[Issue]) -> None:
        self._issues = issues
        self._places = {issue.number: place for place, issue in enumerate(issues)}
        total = len(issues)
        places, terms, weights = _term_weights(issues)
        self._counts = np.bincount(terms)
        weights *= np.log((total + 1) / (self._counts[terms] - 0.5)) ** _RARITY_POWER
        lengths = np.sqrt(np.bincount(places, weights**2, total))
        weights /= (_PIVOT * lengths + (1 - _PIVOT) * lengths.mean())[places]
        # By term, for the postings; and by issue with the rarest term first, for the queries.
        self._posted_places, self._posted_weights = places, weights
        self._starts = np.cumsum(self._counts) - self._counts
        shared = np.flatnonzero(self._counts[terms] > 1)
        order = shared[np.argsort(places[shared] * (total + 1) + self._counts[terms[shared]], kind="stable")]
        self._terms, self._weights = terms[order], weights[order]
        self._bounds = np.searchsorted(places[order], np.arange(total + 1))
        self._scores = np.zeros(total)
        self._marks = np.zeros(total, np.intp)

    def to(self, issue: Issue, most: int) -> list[Issue]:
        """The issues most like this one of them, best first."""
        place = self._places[issue.number]
        start, end = self._bounds[place : place + 2]
        counts = self._counts[self._terms[start:end]]
        kept = np.searchsorted(np.cumsum(counts), _MOST_POSTINGS, "right")
        counts = counts[:kept]
        postings = _ranges(self._starts[self._terms[start : start + kept]], counts)
        others = self._posted_places[postings]
        np.add.at(
            self._scores, others, self._posted_weights[postings] * self._weights[start : start + kept].repeat(counts)
        )
        self._scores[place] = 0
        for number in set(_CITATION.findall(issue.body, 0, _BODY_CHARACTERS)):
            self._scores[self._places.get(int(number), place)] *= _CITED_GAIN
        found = np.unique(others[self._scores[others] >= _LEAST_SCORE])
        best = found[np.argsort(-self._scores[found], kind="stable")[:most]]
        self._scores[others] = 0
        return [self._issues[other] for other in best.tolist()]


def _term_weights(issues: Sequence[Issue]) -> tuple[_Indexes, _Indexes, NDArray[np.float64]]:
    """Each issue's place, term and weight, sorted by term. Each distinct word is turned into terms once."""
    word_ids: defaultdict[bytes, int] = defaultdict(count().__next__)
    term_ids: defaultdict[str, int] = defaultdict(count().__next__)
    used: list[int] = []
    ends = []
    for issue in issues:
        for text in (issue.title, _ADDRESS.sub(" ", issue.body[:_BODY_CHARACTERS])):
            used.extend(map(word_ids.__getitem__, dict.fromkeys(words(text))))
            ends.append(len(used))
    expansions = [[term_ids[term] for term in _terms_of(word)] for word in word_ids]
    sizes = np.array([len(terms) for terms in expansions], np.intp)
    uses = np.array(used, np.intp)
    terms = np.fromiter(chain.from_iterable(expansions), np.intp)[
        _ranges((np.cumsum(sizes) - sizes)[uses], sizes[uses])
    ]
    fields = np.arange(len(ends)).repeat(np.diff(ends, prepend=0)).repeat(sizes[uses])  # 2 * place, plus 1 for a body
    keys = np.sort(terms * len(ends) + fields)
    keys = keys[np.diff(keys, prepend=-1) > 0]
    firsts = np.flatnonzero(np.diff(keys >> 1, prepend=-1))
    terms, places = np.divmod(keys[firsts] >> 1, len(issues))
    return places, terms, np.add.reduceat(np.where(keys & 1, 1.0, _TITLE_WEIGHT), firsts)


def _terms_of(word: bytes) -> list[str]:
    terms = word_terms(word)
    whole = terms[-1:] if len(terms) > 1 else ()  # an identifier is kept in full, beside its parts
    return [term[:_STEM_LETTERS] for term in terms[: len(terms) - len(whole)]] + list(whole)


def _ranges(starts: _Indexes, sizes: _Indexes) -> _Indexes:
    """The ranges that have these starts and sizes, one after another."""
    indexes: _Indexes = (starts - sizes.cumsum() + sizes).repeat(sizes)
    indexes += np.arange(len(indexes))
    return indexes
