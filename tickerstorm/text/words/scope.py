"""Works out which terms of a text are about which company."""

from bisect import bisect_left
from collections.abc import Sequence

from msgspec import Struct

from tickerstorm.records import Link
from tickerstorm.text.words.reader import Landmark, Mark

LONG_TEXT = 80
"""In a text of more terms than this, a company has only its own sentences."""

SENTENCE_REACH = 25
_CLEAR_VALUE = 0.35
_LISTING = ("comma", "and")
_STRENGTHS = {"stop": 5, "contrast": 4, "comma": 3, "pause": 2, "and": 1}


class Clause(Struct, gc=False):
    """Companies named in a row, from term `first` to term `last`, and the terms about them, from `start` to `end`."""

    first: int
    last: int
    at: int
    start: int = 0
    end: int = 0
    stop: int = 0
    """Where the companies' own sentence ends, if it does."""
    mirrored: bool = False
    """The words are about a rival, as for the second company in "A is better than B"."""

    def is_bare(self) -> bool:
        """Whether the companies stand alone, with a link or a full stop at most."""
        return (self.end - self.start) - (self.last + 1 - self.first) < 2

    def is_tag(self, text: str) -> bool:
        """Whether these label the whole post. A bare name at the end is more often who said it."""
        return self.is_bare() and (self.start == 0 or text[self.at] in "$#")


def clauses(marks: Sequence[Mark], landmarks: Sequence[Landmark]) -> list[Clause]:
    """Cuts the text between each two rows of companies, at the strongest edge that lies between them."""
    found: list[Clause] = []
    between: list[Landmark] = []
    opens = False
    for landmark in landmarks:
        index, at, role = landmark
        if role != "company":
            between.append(landmark)
            if role == "stop" and found and not found[-1].stop:
                found[-1].stop = index + 1
        elif found and found[-1].last == index - 1:
            found[-1].last = index
        elif not found:
            found.append(Clause(index, index, at, 0, len(marks)))
            opens = index == 0 or (bool(between) and between[-1][0] == index - 1)
            between = []
        else:
            previous = found[-1]
            gap = index - previous.last - 1
            listed = gap == len(between) <= 2 and between[0][2] in _LISTING and between[-1][2] in _LISTING
            if listed and not (previous.first == previous.last and _opposed(marks, previous.first, index)):
                previous.last = index
            else:
                clause = Clause(index, index, at, 0, len(marks))
                _cut(previous, clause, between, opens)
                opens = clause.start >= index - 1 and (clause.start == index or bool(between))
                found.append(clause)
            between = []
    if len(marks) > LONG_TEXT:
        _narrow(found, [index for index, _, role in landmarks if role == "stop"])
    return found


def _opposed(marks: Sequence[Mark], first: int, second: int) -> bool:
    """Whether the words around two listed companies pull apart, as in "love $AMD, $INTC is junk"."""
    # Marks that hold names in place of weights never do.
    before = sum([getattr(mark[2], "real", 0.0) for mark in marks[max(first - 3, 0) : first]])
    if abs(before) < _CLEAR_VALUE:
        return False
    after = sum([getattr(mark[2], "real", 0.0) for mark in marks[second + 1 : second + 5]])
    return bool(abs(after) >= _CLEAR_VALUE and before * after < 0)


def _cut(previous: Clause, clause: Clause, between: list[Landmark], previous_opens: bool) -> None:
    strength = edge = 0
    acts = False
    for index, _, role in between:
        if _STRENGTHS.get(role, -1) >= strength:
            strength, edge = _STRENGTHS[role], index
        elif role == "acts":
            acts = True
    if strength == _STRENGTHS["contrast"]:
        # The "but" between two companies says nothing of either.
        previous.end, clause.start = edge, edge + 1
        return
    if strength:
        cut = edge + (strength == _STRENGTHS["stop"])
    elif between and between[-1][2] == "outdoes" and between[-1][0] >= clause.first - 2:
        clause.mirrored, clause.start = True, previous.start
        previous.end = clause.first
        return
    elif acts:
        cut = previous.last + 1  # "Goldman downgrades Nike"
    elif not previous_opens and clause.first - previous.last <= 3:
        cut = previous.last + 1  # "long $AMD short $INTC"
    else:
        cut = clause.first  # "$AMD up $INTC down"
    previous.end = clause.start = cut


def _narrow(found: list[Clause], stops: list[int]) -> None:
    for clause in found:
        before, after = bisect_left(stops, clause.first), bisect_left(stops, clause.last)
        clause.start = max(clause.start, clause.first - SENTENCE_REACH // 2, stops[before - 1] + 1 if before else 0)
        clause.end = min(clause.end, clause.last + SENTENCE_REACH, *[stop + 1 for stop in stops[after : after + 1]])


def owned(found: Sequence[Clause], links: Sequence[Link]) -> list[tuple[int, ...]]:
    """For each link, the indexes of the clauses that name it."""
    starts = [clause.at for clause in found]
    starts[:1] = [-1]
    return [
        (bisect_left(starts, link.spans[0][1]) - 1,)
        if len(link.spans) == 1
        else tuple(sorted({bisect_left(starts, end) - 1 for _, end in link.spans}))
        for link in links
    ]
