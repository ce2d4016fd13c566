"""The ways in which a company's names, products and tickers may be written."""

from collections.abc import Iterator

from msgspec import Struct

from tickerstorm.companies.company import Company
from tickerstorm.companies.folding import fold
from tickerstorm.records import Via

MAX_INITIALS = 3
_MIN_LETTERS_TO_RECASE = 5
"""In other capitals, a shorter name is as likely a ticker or an abbreviation."""


class Alias(Struct, frozen=True, gc=False):
    """One way to write a company's name or product."""

    company: Company
    via: Via
    text: str
    words: list[str]
    doubt: int
    """0 if it can mean nothing else, 1 if it mostly means the company, 2 if it mostly does not, 3 if hardly ever."""
    platform: bool = False
    needs: tuple[str, ...] = ()
    """The spellings of which the text must hold one, letter for letter. It saves a closer look at most words."""
    is_ticker: bool = False
    """Whether it is a ticker without its dollar sign."""


def aliases(company: Company) -> Iterator[Alias]:
    known = "known" in company.tags
    for text in company.names:
        yield from _variants(company, "name", text, known)
    for text in company.products:
        yield from _variants(company, "product", text, known)
    for tag in company.cashtags if known else ():
        if tag.rfind(".") > 0 and tag[-2:] not in (".A", ".B", ".X"):
            yield Alias(company, "cashtag", tag, fold(tag).split(), 0, needs=(tag,))
    if "bare" in company.tags:
        # These are sure in capitals unless they are as short as initials, and are looked for in lower case too.
        if len(company.id) > MAX_INITIALS:
            yield Alias(company, "name", company.id, [company.id.lower()], 0, needs=(company.id,))
        yield of_ticker(company, company.id)


def of_ticker(company: Company, ticker: str) -> Alias:
    return Alias(company, "name", ticker, [ticker.lower()], 2, is_ticker=True)


def _variants(company: Company, via: Via, text: str, known: bool) -> Iterator[Alias]:
    mark = company.marks.get(text, "")
    doubt, platform = mark.count("?"), "~" in mark
    words = fold(text).split()
    needs: tuple[str, ...] = ()
    if text[0] == "@":
        needs = ("@",)
    elif len(words) == 1 and text.isalpha() and len(words[0]) < len(text):
        # Without a letter that folding drops, a name is another word: ČSOB is not "sob".
        needs = (text,)
    elif words and doubt >= (3 if known else 2):
        needs = _with_capitals(text, words)
    yield Alias(company, via, text, words, doubt, platform, needs)
    if len(words) > 1 and text[0] != "@":
        if " & " in text:
            spelt_out = text.replace("&", "and")
            yield Alias(company, via, spelt_out, fold(spelt_out).split(), doubt, platform, needs)
        # As in a hashtag or a handle, or typed without the apostrophe or hyphen.
        if known and len(joined := "".join(words)) > 4:
            possessive = text.endswith(("'s", "’s")) and len(words) == 2
            if doubt and not possessive:
                # #ModelS is a car, and "models" is a word.
                yield Alias(company, via, text, [joined], 1, platform, (text.replace(" ", ""),))
            elif not (possessive and words[0].title() in company.names):
                yield Alias(company, via, text, [joined], doubt, platform, needs and (text,))


def _with_capitals(text: str, words: list[str]) -> tuple[str, ...]:
    """Of a phrase only the last word needs its capital, since any word may have one at the start of a sentence."""
    if len(words) == 1:
        return (text, words[0].title(), text.upper()) if len(text) >= _MIN_LETTERS_TO_RECASE else (text,)
    last = words[-2] if words[-1] == "s" else words[-1]
    return text, last.title(), last.upper()
