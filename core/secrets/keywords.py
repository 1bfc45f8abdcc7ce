"""Finds every place where any of many keywords occurs."""

from collections.abc import Callable, Sequence
from functools import partial
from operator import itemgetter

Hit = tuple[int, int, int]
"""A keyword's index, and where it starts and ends. Hits come in order of their ends."""
Search = Callable[[bytes], list[Hit]]


def search_for(keywords: Sequence[bytes], *, overlapping: bool) -> Search:
    """Unless `overlapping`, a hit that overlaps an earlier one may be left out, which is faster."""
    try:
        from ahocorasick_rs import BytesAhoCorasick, Implementation
    except ImportError:
        # It has no wheel for a new Python until some months after that is released.
        return partial(one_by_one, keywords)
    # A DFA is three times as fast, but for keywords in many scripts it takes 2 MB.
    kind = Implementation.DFA if b"".join(keywords).isascii() else Implementation.ContiguousNFA
    search = BytesAhoCorasick(keywords, implementation=kind)
    return partial(search.find_matches_as_indexes, overlapping=overlapping)


def one_by_one(keywords: Sequence[bytes], data: bytes) -> list[Hit]:
    hits = []
    for index, keyword in enumerate(keywords):
        start = -1
        while (start := data.find(keyword, start + 1)) >= 0:
            hits.append((index, start, start + len(keyword)))
    return sorted(hits, key=itemgetter(2, 1, 0))
