"""One pass over a text: the weight of each term and pair, and the places that shape its sentences."""

from collections.abc import Sequence
from typing import Any

from tickerstorm.records import Link
from tickerstorm.text.comparisons import with_verdicts
from tickerstorm.text.words.lexicon import BASE, CUE, Lexicon, Weight
from tickerstorm.text.words.tokens import MASK

Mark = tuple[int, int, Weight]
"""A term's start, end and weight. A pair's weight is added to one of its terms."""

Landmark = tuple[int, int, str]
"""A company, a clause's edge or another shaping term: its index among the marks, its offset and its role."""

_VALUELESS = frozenset(("company", "stop", "comma", "pause"))
"""A pair that ends in a name or in punctuation is credited to its first term."""

NEGATION_REACH = 4
CLASS_REACH = 8
"""How many terms after a negator are negated, and how far apart two classes still make a pair."""


def read(
    text: str, links: Sequence[Link], lexicon: Lexicon, compares: bool = True
) -> tuple[list[Mark], list[Landmark]]:
    """One mark for each term, in order. This loop is most of the model's time, which is why it is not split up."""
    marks: list[Mark] = []
    landmarks: list[Landmark] = []
    at = index = 0
    negated_until = -1
    follows = lexicon.pairs.get(BASE)
    classes: list[tuple[int, Any]] = []
    # Subscripting a subclass of dict is slow, so that is left for the chunks that it has yet to meet.
    known = lexicon.get
    for chunk in _masked(text, links).split(" "):
        for term, weight, negated, pairs, role, start, end in known(chunk) or lexicon[chunk]:
            if index <= negated_until:
                weight = negated
            start += at
            if follows and term in follows:
                pair, is_phrase = follows[term]
                if is_phrase:
                    start, until, earlier = marks[-1]
                    marks[-1] = (start, until, 0j)
                    weight += earlier + pair
                elif role in _VALUELESS and marks:
                    before, until, earlier = marks[-1]
                    marks[-1] = (before, until, earlier + pair)
                else:
                    weight += pair
            follows = pairs
            if role == "company":
                landmarks.append((index, start, role))
            elif role:
                if role[0] == CUE:
                    # Few texts have a cue, so reading those twice is cheaper than searching all for comparisons.
                    if compares and (judged := with_verdicts(text, lexicon.lang)) != text:
                        return read(judged, links, lexicon, compares=False)
                    compares, role = False, role[1:]
                if role and role[0] == "[":
                    if index > negated_until:
                        for reach, class_pairs in classes[-2:]:
                            if index <= reach and class_pairs and role in class_pairs:
                                weight += class_pairs[role][0]
                        classes.append((index + CLASS_REACH, lexicon.pairs.get(role)))
                elif role == "negator":
                    negated_until = index + NEGATION_REACH
                elif role == "cause":
                    # In "shares fall after losses", it is not the losses that fall.
                    classes = []
                elif role:
                    landmarks.append((index, start, role))
                    if role != "outdoes":
                        negated_until = -1
                        if role == "contrast":
                            classes = []
            marks.append((start, at + end, weight))
            index += 1
        at += len(chunk) + 1
    return marks, landmarks


def _masked(text: str, links: Sequence[Link]) -> str:
    """The text with each company's name blotted out. Cashtags are known by their shape."""
    names = []
    for link in links:
        for span in link.spans:
            if text[span[0]] != "$":
                names.append(span)
    if not names:
        return text
    pieces: list[str] = []
    done = 0
    for start, end in sorted(names):
        if end > done:
            start = max(start, done)
            pieces += (text[done:start], MASK * (end - start))
            done = end
    return "".join(pieces) + text[done:]
