"""Finds every place where any of many keywords occurs, overlaps included."""

from collections.abc import Callable, Sequence
from functools import partial
from operator import itemgetter

Hit = tuple[int, int, int]
"""A keyword's index, and where it starts and ends. Hits come in order of their ends."""


def search_for(keywords: Sequence[bytes]) -> Callable[[bytes], list[Hit]]:
    try:
        from ahocorasick_rs import BytesAhoCorasick, Implementation
    except ImportError:
        # It has no wheel for a new Python until some months after that is released.
        return partial(one_by_one, keywords)
    # A DFA saves 17 µs on 20 KB, and costs every process 0.7 ms and 2 MB to build.
    search = BytesAhoCorasick(keywords, implementation=Implementation.ContiguousNFA)
    return partial(search.find_matches_as_indexes, overlapping=True)


def one_by_one(keywords: Sequence[bytes], data: bytes) -> list[Hit]:
    hits = []
    for index, keyword in enumerate(keywords):
        start = -1
        while (start := data.find(keyword, start + 1)) >= 0:
            hits.append((index, start, start + len(keyword)))
    return sorted(hits, key=itemgetter(2, 1, 0))
