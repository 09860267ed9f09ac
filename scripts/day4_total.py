"""Adds up a day from its intermediate counts, so that the last step can be checked by eye.

gamecensus count day4 --down-sets --format tsv | python3 scripts/day4_total.py
"""

import csv
import sys
from functools import cache

rows = list(csv.DictReader(sys.stdin, delimiter="\t"))


@cache
def below(x: int) -> frozenset[int]:
    """The games strictly below x."""
    covers = [int(y) for y in rows[x]["covers"].split()]
    return frozenset(covers).union(*map(below, covers))


def within(x: int) -> int:
    """D(x): the down-sets of the games at or below x."""
    return int(rows[x]["down_sets"])


@cache
def with_join(x: int) -> int:
    """F(x): those of them whose join is x itself."""
    return within(x) - sum(map(with_join, below(x)))


print(sum(with_join(x) * within(int(row["negative"])) for x, row in enumerate(rows)))
