"""The text of an outlet's item: the headline alone on the first line, and the start of the summary below it."""

import re
import textwrap
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

MAX_SUMMARY_CHARS = 500

_SUFFIX = re.compile(r"(.+) (?:[-–—|·•]|By) (.{2,60})")
_DATELINE = re.compile(
    r"^(?:[^()]{0,80}(?:\([^()]{3,30}\)|/[A-Za-z -]{3,30}/)|[^()]{0,60}\d, 20\d\d) ?(?:--|—|–|-) ?",
)


def item_text(headline: str, summary: str, outlet_names: Sequence[str] = ()) -> str:
    """Without the outlet's name, dateline and footer, in which a listed publisher would pass for the subject."""
    while (found := _SUFFIX.fullmatch(headline)) and _names_outlet(found[2], outlet_names):
        headline = found[1]
    summary = _DATELINE.sub("", _footers().split(summary, maxsplit=1)[0].replace("\n", " "))
    # An aggregator's summary is often the headline again, with the outlet's name.
    if headline and summary.startswith(headline):
        rest = summary.removeprefix(headline).strip(" .:-–—|")
        summary = "" if _names_outlet(rest, outlet_names) else rest
    return f"{headline}\n{textwrap.shorten(summary, MAX_SUMMARY_CHARS, placeholder='…')}".strip()


@cache
def _footers() -> re.Pattern[str]:
    lines = Path(__file__).with_name("footers.txt").read_text(encoding="utf-8").splitlines()
    return re.compile("|".join(line for line in lines if line and not line.startswith("#")))


def _names_outlet(words: str, names: Iterable[str]) -> bool:
    """Whether these are the words with which a name begins, a part of it between dashes, or a part of a host."""
    wanted = _letters(words)
    for name in names:
        pieces = re.split(r" [-–—|] |\.", name)
        if wanted in map(_letters, (name.removeprefix("www."), *pieces)):
            return True
        if name.casefold().startswith((f"{words.casefold()} ", f"{words.casefold()}:")):
            return True
    return False


def _letters(text: str) -> str:
    return re.sub(r"^the |\W", "", text.casefold())
