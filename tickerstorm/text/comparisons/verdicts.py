"""Finds two amounts that a text compares, and writes the verdict over the comparison.

The patterns are over a text's outline, whose letters are listed in outline.py.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from tickerstorm.languages import files_named
from tickerstorm.text.comparisons.outline import Amount, Item, Wording

VERDICTS = ("beat", "missed", "met", "raised", "lowered", "upgraded", "downgraded", "rose", "fell")
MARKS = {verdict: chr(0xFDD0 + index) for index, verdict in enumerate(VERDICTS)}
"""A character for each verdict, from those that Unicode keeps for a program's own use."""

VERDICT_OF = {mark: verdict for verdict, mark in MARKS.items()}
FILES = files_named("comparisons.tsv")

REACH = 12
"""How many items may lie between two amounts that are compared, or between an amount and the word for what it is."""

MAX_APART = 6
"""Amounts further apart than this factor measure different things, unless both are small, as earnings a share are."""

_SMALL = 30
_LEVEL_IN_RANGE = 0.015

_ESTIMATES = [
    re.compile(r"V[fEL]{0,4}(?P<amount>N)[fLM]{0,4}(?:,(?=E+(?!f?N)))?E+"),  # vs $0.10 est
    re.compile(r"(?:V|(?<!w)|(?=f))f{0,3}E[EfFPLM]{0,5}(?P<amount>N)"),  # consensus was $0.68
    re.compile(r"(?:(?<=,)|(?<=w)f)f{0,2}(?P<amount>N)f{0,3}E+"),  # ($1.10 expected)
]
_OLD_TO_NEW = re.compile(r"(?:Ff{0,2})?(?P<old>N)f{0,2}(?P<to>T)f{0,2}(?P<new>N)")
_AFTER_AMOUNT = "(?:" + "|".join(f"(?<=N[f,wG]{{{between}}})" for between in range(4)) + ")"
_OLD = [
    re.compile(r"(?:[VF]f{0,2}|(?<=,))(?P<amount>N)f{0,3}P++(?!f?N)"),  # vs $4B a year ago
    re.compile(r"[VF]?f?P[PfGF]{0,3}(?P<amount>N)"),  # previously $180
    re.compile(_AFTER_AMOUNT + r"Ff?(?P<amount>N)(?!f{0,2}TN)"),  # to $60 from $95
    re.compile(r"(?:(?<=N)|(?<=N[f,])|(?<=N[fF]f))Vf?(?P<amount>N)"),  # EPS $0.57 vs $0.59
]
_LATER = re.compile(r"[^N]{0,5}W[^N.]{0,4}N")
_LOSS_BEFORE = re.compile(r"L[fFTw]{0,4}$")


class Comparison(NamedTuple):
    first: int
    last: int
    """The items that the verdict stands for."""
    verdict: str | None


def with_verdicts(text: str, lang: str) -> str:
    """The text at the same length, with a verdict's mark written over each comparison, such as "vs $0.10 est".

    English is tried after the text's own language: traders everywhere use its shorthand, and a post of amounts and
    "est" is easily taken for French.
    """
    judged = _judged(text, _wording(lang))
    return _judged(text, _wording("en")) if lang != "en" and judged == text else judged


def _judged(text: str, wording: Wording) -> str:
    if not wording.may_compare(text):
        return text
    letters, items = wording.outline(text)
    parts: list[str] = []
    done = 0
    for first, last, verdict in sorted(_Reading(text, letters, items).comparisons(), key=lambda each: each.first):
        start, end = items[first].start, items[last].end
        if verdict and start >= done:
            parts += (text[done:start], MARKS[verdict] * (end - start))
            done = end
    return "".join(parts) + text[done:]


def phrase_for(mark: str, lang: str) -> list[str]:
    """The words in which the language gives a mark's verdict."""
    return _wording(lang).rows[f"say {VERDICT_OF[mark]}"]


def cues(lang: str) -> frozenset[str]:
    """A text that has none of these words stays as it is."""
    return _wording(lang).cues | _wording("en").cues


@cache
def _load(lang: str) -> Wording:
    return Wording(FILES[lang])


def _wording(lang: str) -> Wording:
    return _load(lang if lang in FILES else "en")


class _Reading:
    def __init__(self, text: str, letters: str, items: list[Item]) -> None:
        self._text, self._letters, self._items = text, letters, items
        self._amounts = {index: item.amount for index, item in enumerate(items) if item.amount}
        self._yardsticks: set[int] = set()
        """Estimates and old values, which are never the news themselves."""

    def comparisons(self) -> Iterator[Comparison]:
        estimates = self._claimed(_ESTIMATES)
        moves = [found for found in _OLD_TO_NEW.finditer(self._letters) if self._is_move(found)]
        self._yardsticks |= {found.start("old") for found in moves}
        olds = self._claimed(_OLD)
        judged = set()
        for found in estimates:
            if (result := self._partner(found)) is not None:
                judged.add(result)
                yield Comparison(found.start(), found.end() - 1, self._against(result, found.start("amount")))
        for found in moves:
            yield Comparison(found.start(), found.end() - 1, self._moved(found.start("new"), found.start("old")))
        for found in olds:
            # A result that has an estimate is judged by that, whatever it was a year ago.
            if (new := self._partner(found)) is not None and new not in judged:
                first = (
                    new if set(self._letters[new + 1 : found.start()]) <= set("f,") and new < found.start() else None
                )
                verdict = self._moved(new, found.start("amount"))
                yield Comparison(found.start() if first is None else first, found.end() - 1, verdict)

    def _claimed(self, patterns: list[re.Pattern[str]]) -> list[re.Match[str]]:
        """The matches of each pattern in turn, leaving out those that need an item of an earlier one."""
        claimed = []
        taken = set(self._yardsticks)
        for pattern in patterns:
            for found in pattern.finditer(self._letters):
                if taken.isdisjoint(range(*found.span())):
                    claimed.append(found)
                    taken.update(range(*found.span()))
                    self._yardsticks.add(found.start("amount"))
        return claimed

    def _is_move(self, found: re.Match[str]) -> bool:
        """Without "from", only an arrow makes a move: "100 to 120" is a range."""
        to = self._items[found.start("to")]
        return found[0][0] == "F" or not self._text[to.start].isalpha()

    def _partner(self, found: re.Match[str]) -> int | None:
        """The amount that a yardstick is for: the last like one before it, or else the next after a word for "now"."""
        yardstick = found.start("amount")
        places = list(range(found.start() - 1, max(-1, found.start() - REACH), -1))
        if later := _LATER.match(self._letters, found.end()):
            places.append(later.end() - 1)
        for place in places:
            is_free = place in self._amounts and place not in self._yardsticks
            if is_free and _gap(self._amounts[place], self._amounts[yardstick]) is not None:
                return place
        return None

    def _subject(self, place: int) -> str:
        """The letter of the nearest word before an amount that says what it measures, if no other amount is nearer."""
        before = self._letters[max(0, place - REACH) : place].rpartition("N")[2]
        return next((each for each in reversed(before) if each in "GMLB"), "")

    def _signed_gap(self, new: int, old: int) -> float | None:
        """A loss counts as below zero, and so does its yardstick unless that is called a profit."""
        amount, yardstick = self._amounts[new], self._amounts[old]
        is_loss = self._is_loss(new)
        if self._is_loss(old) or (is_loss and "M" not in self._letters[max(0, old - 3) : old + 2]):
            yardstick = _below_zero(yardstick)
        return _gap(_below_zero(amount) if is_loss else amount, yardstick)

    def _is_loss(self, place: int) -> bool:
        after = self._letters[place + 1 : place + 3]
        return after.lstrip("f")[:1] == "L" or bool(_LOSS_BEFORE.search(self._letters, max(0, place - 5), place))

    def _against(self, result: int, estimate: int) -> str | None:
        gap = self._signed_gap(result, estimate)
        if gap is None or self._amounts[result].unit == "rating":
            return None
        return "met" if not gap else "beat" if (gap > 0) != (self._subject(result) == "B") else "missed"

    def _moved(self, new: int, old: int) -> str | None:
        if not (gap := self._signed_gap(new, old)):
            return None
        if self._amounts[new].unit == "rating":
            return "upgraded" if gap > 0 else "downgraded"
        subject = self._subject(min(new, old)) or self._subject(max(new, old))
        if subject == "G":
            return "raised" if gap > 0 else "lowered"
        # It is the loss that rises when the result falls.
        return ("rose" if (gap > 0) != self._is_loss(new) else "fell") if subject else None


def _below_zero(amount: Amount) -> Amount:
    return amount._replace(low=-amount.high, high=-amount.low) if amount.low > 0 else amount


def _gap(amount: Amount, yardstick: Amount) -> float | None:
    """How far an amount lies above its yardstick, or None if the two do not measure the same thing."""
    if amount.unit != yardstick.unit and {amount.unit, yardstick.unit} != {"money", ""}:
        return None
    # In "$5.2 billion against 4.9" the scale is said once, and in "95 cents against $1.02" it is not.
    for shared in (amount.scale or yardstick.scale or 1, 1):
        low, high = (each * (amount.scale or shared) for each in amount[:2])
        middle, mark = (low + high) / 2, (yardstick.low + yardstick.high) / 2 * (yardstick.scale or shared)
        smaller, larger = sorted((abs(middle), abs(mark)))
        are_scaled = amount.scale and yardstick.scale
        are_small = larger < _SMALL and (shared == 1 or are_scaled)
        if larger <= smaller * (MAX_APART * 2 if are_scaled else MAX_APART) or are_small or amount.unit == "percent":
            is_level = low - 1e-9 <= mark <= high + 1e-9 and abs(middle - mark) <= _LEVEL_IN_RANGE * larger
            return 0.0 if is_level else middle - mark
    return None
