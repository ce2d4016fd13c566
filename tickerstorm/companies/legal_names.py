"""Makes a company out of a line in an official list: `AKAMAI TECHNOLOGIES INC /DE/` is also `Akamai`."""

import re
import tomllib
from collections.abc import Callable

from tickerstorm.companies.company import DATA
from tickerstorm.companies.cues import everyday_words
from tickerstorm.companies.folding import fold, name_key

Commonness = Callable[[str], float]
"""How often people write a word, on the Zipf scale: 3 is once in a million words, 6 once in a thousand."""

_RULES = tomllib.loads((DATA / "legal_names.toml").read_text(encoding="utf-8"))
_LEGAL_FORMS, _OPENING_FORMS, _WRAPPERS, _TRADES, _DESCRIPTIONS = (
    frozenset(_RULES[kind].split()) for kind in ("legal_forms", "opening_forms", "wrappers", "trades", "descriptions")
)
_NOT_COMPANY = re.compile(_RULES["not_companies"])
_SECURITY = re.compile(_RULES["securities"])
_NOTES = re.compile(r"\([^()]*\)|[/\\] ?(?:[A-Za-z]{2,3}|Can\w*)\b[/\\]?|[/\\]\s*$")
_NOT_COMMON_STOCK = re.compile(r"[A-Z]+\.(?:P[A-Z]?|WT[A-Z]?|WS|UN?|RT?|RI)|[A-Z]{4}[WUR]")
MAX_NAME_CHARS = 200


def in_word_list(word: str) -> float:
    """A rough commonness that needs only the shipped list of everyday words."""
    return 3.5 if word in everyday_words() else 2.0


def is_company(legal_name: str) -> bool:
    return bool(name_key(legal_name)) and not _NOT_COMPANY.search(legal_name[:MAX_NAME_CHARS])


def common_stock(tickers: list[str]) -> list[str]:
    """Of one issuer's tickers, the first and its other share classes, without warrants, preferred shares or notes."""
    shares = [ticker for ticker in tickers if not _NOT_COMMON_STOCK.fullmatch(ticker)]
    return shares[:1] + [other for other in shares[1:] if _is_share_class(other, shares[0])]


def _is_share_class(ticker: str, main: str) -> bool:
    stems = [{tag.partition(".")[0], re.sub("[ABCGKL]$", "", tag)} - {""} for tag in (ticker, main)]
    return bool(stems[0] & stems[1])


def everyday_name(legal_name: str, commonness: Commonness = in_word_list) -> str:
    """The name without its legal form, and no longer in capitals."""
    words = _NOTES.sub(" ", _SECURITY.sub("", legal_name[:MAX_NAME_CHARS]).replace("|", " ")).split()
    while len(words) > 1 and (name_key(words[-1]) in _LEGAL_FORMS or not name_key(words[-1])):
        words.pop()
    if len(words) > 1 and name_key(words[0]) in _OPENING_FORMS:
        del words[0]
    shouted = sum(word.isupper() for word in words) == sum(word.lower() != word for word in words)
    return " ".join(_recased(word, commonness) if shouted else word for word in words).rstrip(",. ")


def _recased(word: str, commonness: Commonness) -> str:
    if word in ("OF", "AND", "DE", "THE"):
        return word.lower()
    letters = name_key(word)
    initials = not re.search("[aeiouy]", letters) or (len(letters) < 4 and commonness(letters) < 4.5)
    return word if initials or not word.isupper() else word.title().replace("'S", "'s")


def without_wrappers(name: str) -> str:
    """`Hertz` for `Hertz Global Holdings`."""
    words = name.split()
    while len(words) > 1 and (name_key(words[-1]) in _WRAPPERS or not name_key(words[-1])):
        words.pop()
    return " ".join(words)


def names_of(name: str, commonness: Commonness = in_word_list) -> dict[str, str]:
    """The name and its shorter forms, each with the mark that its words call for."""
    names = {name: mark_of(name, commonness)}
    words = name.split()
    for droppable, least_doubt in ((_WRAPPERS, ""), (_WRAPPERS | _TRADES | _DESCRIPTIONS, "?")):
        while len(words) > 1 and (name_key(words[-1]) in droppable or not name_key(words[-1])):
            words.pop()
        short = " ".join(words).rstrip(",")
        mark = max(mark_of(short, commonness), least_doubt)
        if len(words) == 1 and commonness(name_key(short)) >= 2.0:
            mark = max(mark, "??")
        if (
            short not in names
            and len(short) > 3
            and (mark < "???" if len(words) == 1 else mark < "??" or not least_doubt)
        ):
            names[short] = mark
    return {spelling: mark for spelling, mark in names.items() if name_key(spelling) not in _TRADES}


def mark_of(name: str, commonness: Commonness) -> str:
    """How doubtful a name is, going by how often its words are used for anything else."""
    words = fold(name).split()
    if len(words) < 2:
        zipf, letters = commonness("".join(words)), len("".join(words))
        if letters < 4 or zipf >= 3.2:
            return "???"
        return "??" if letters < 5 or zipf >= 2.3 else "?" if letters < 6 or zipf >= 1.3 else ""
    rarest = min((commonness(word) for word in words if len(word) > 3), default=9.0)
    if rarest < 2.3:
        return ""
    if len("".join(words)) < 6:
        return "???"
    return "?" if words[-1] in _TRADES or (len([word for word in words if len(word) > 3]) > 2) else "??"
