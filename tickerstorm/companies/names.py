"""Finds every place where a text spells a company's name or product. What is meant there is decided later."""

import re
from itertools import filterfalse, pairwise

from msgspec import Struct
from msgspec.structs import replace

from tickerstorm.companies import bare_tickers
from tickerstorm.companies.aliases import MAX_INITIALS, Alias, aliases, of_ticker
from tickerstorm.companies.company import Company
from tickerstorm.companies.folding import fold
from tickerstorm.companies.misspellings import Misspellings
from tickerstorm.companies.registry import Registry

TICKER_BEHIND = re.compile(r"(?:['’]s)?(?:,? (?:[A-Z&][\w.&]*+|plc)){0,3}\.? ?\(((?:\w+: ?)?\$?[A-Z][A-Z0-9.-]{0,9})\)")
"""What may follow a name: the rest of it, and then a ticker in brackets."""

_MAX_REMEMBERED_WORDS = 60_000
_MAX_WORD_CHARS = 40
_MIN_LETTERS_FOR_SURE_SLIP = 9
_MIN_CHARS_WITHOUT_SIGN = 12
_ADDRESS = re.compile(
    r"(?:https?://|\bwww\.)\S+"
    r"|(?<![\w.@-])[\w.@-]{1,200}\.(?:[a-z]{2,12}/\S*|(?:com|org|net|io|social|app|news|tv|uk|be|nl|fr)\b)"
)
_GAP = re.compile(r"\s{1,3}|[^\w\s]|\s*(?:&amp;|[&+–-])\s*")
_HANDLE = re.compile(r"@\w+(?:[.-]\w+)*")
_TICKER_OF_EXCHANGE = re.compile(r": ?(?!NASDAQ|NYSE)[A-Z\d][A-Z\d.]*\)")
_FIRST_CJK = "\u2e80"


class Occurrence(Struct, frozen=True, gc=False):
    """An alias in a text: `words[first:after]`, which is `text[start:end]`."""

    alias: Alias
    first: int
    after: int
    start: int
    end: int


class NameIndex:
    """The aliases of all companies, by their first word or first two words.

    A run meets few of the names, so a word's aliases are worked out when a text first has it.
    """

    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._by_first_word: dict[str, list[Company]] = {}
        famous = []
        for company in registry:
            if "known" in company.tags:
                found = [alias for alias in aliases(company) if alias.words]
                famous += [alias.words[0] for alias in found if _may_be_misspelt(alias)]
                first_words = [alias.words[0] for alias in found]
            else:
                first_words = [word for name in company.names + company.products for word in fold(name).split()[:1]]
            for word in first_words:
                self._by_first_word.setdefault(word, []).append(company)
        self._misspellings = Misspellings(dict.fromkeys(famous))
        self._singles: dict[str, list[Alias]] = {}
        self._phrases: dict[tuple[str, str], list[Alias]] = {}
        self._tickers: dict[str, Alias] = {}
        self._pairs: set[tuple[str, str]] = set()
        self._needs: dict[str, tuple[str, ...]] = {}
        """For each word that may be a name, the spellings of which the text must hold one."""
        self._no_names: set[str] = set()
        self._is_no_name = self._no_names.__contains__

    def openings(self, text: str, words: list[str], typed: bool) -> set[str]:
        """The words that may start a name in this text. For most posts there is none, and this is all that runs.

        `typed` is whether a person typed the text, so that a name may be misspelt.
        """
        found = set()
        needs, first_words = self._needs, self._by_first_word
        for word in filterfalse(self._is_no_name, words):
            if word in needs or (word in first_words and self._learn(word)):
                for needed in needs[word]:
                    if needed in text:
                        found.add(word)
                        break
            elif word.isalpha():
                if len(word) <= bare_tickers.MAX_LETTERS and self._learn(word):
                    if word.upper() in text:
                        found.add(word)
                elif not self._misspellings.correct(word):
                    if len(word) <= _MAX_WORD_CHARS:
                        self._remember(word)
                elif typed:
                    found.add(word)
            # The random ends of short links would crowd out the real words.
            elif len(word) < 6 or word in first_words or (word[0] == "$" and len(word) <= _MAX_WORD_CHARS):
                self._remember(word)
        for first, _ in self._pairs.intersection(pairwise(words)):
            found.add(first)
        return found

    def _learn(self, word: str) -> bool:
        """Indexes the aliases that start with a word, and tells whether it may be a name or a ticker by itself.

        Threads share an index, so `_needs` is set last, and doing it all twice is harmless.
        """
        spellings: tuple[str, ...] = (word.upper(),) if bare_tickers.is_candidate(word.upper(), self._registry) else ()
        if companies := self._by_first_word.get(word):
            by_second_word: dict[str, list[Alias]] = {}
            for company in {company.id: company for company in companies}.values():
                for alias in aliases(company):
                    if alias.words[:1] == [word]:
                        by_second_word.setdefault("".join(alias.words[1:2]), []).append(alias)
            self._singles[word] = by_second_word.pop("", [])
            for second, found in by_second_word.items():
                self._phrases[word, second] = found
                self._pairs.add((word, second))
            for alias in self._singles[word]:
                spellings += alias.needs or ("",)
        if spellings:
            self._needs[word] = ("",) if "" in spellings else tuple(dict.fromkeys(spellings))
        return bool(spellings)

    def _remember(self, no_name: str) -> None:
        if len(self._no_names) >= _MAX_REMEMBERED_WORDS:
            self._no_names.clear()
        self._no_names.add(no_name)

    def find(self, text: str, folded: str, words: list[str], openings: set[str]) -> list[Occurrence]:
        """The longest alias at each place, left to right, outside web addresses."""
        occurrences = []
        padded = f" {folded} "
        cursor = free_from = 0
        blanked = None
        first = -1
        for word in filter(openings.__contains__, words):
            first = words.index(word, first + 1)
            start = padded.find(f" {word} ", cursor)
            cursor = start + 1
            if first < free_from or (occurrence := self._longest(text, folded, words, first, start)) is None:
                continue
            if not _stands_free(text, occurrence):
                if blanked is None and not _in_no_address(text, occurrence):
                    blanked = _ADDRESS.sub(lambda address: "\0" * len(address[0]), text)
                if not _is_whole_name(text, blanked or text, occurrence):
                    continue
            occurrences.append(occurrence)
            free_from = occurrence.after
        if occurrences and "(" in text:
            limits = [occurrence.start for occurrence in occurrences[1:]] + [len(text)]
            return [self._by_its_ticker(text, *pair) for pair in zip(occurrences, limits, strict=True)]
        return occurrences

    def _by_its_ticker(self, text: str, occurrence: Occurrence, next_start: int) -> Occurrence:
        """A ticker in brackets settles the name before it, and chooses between namesakes: "Merck (XTRA:MRK)"."""
        alias, behind = occurrence.alias, TICKER_BEHIND.match(text, occurrence.end)
        if behind is None or alias.is_ticker or next_start < behind.start(1):
            return occurrence
        company = self._registry.get(self._registry.by_ticker(behind[1]) or "")
        if company is None or (company is not alias.company and fold(company.name).split()[:1] != alias.words[:1]):
            return occurrence
        return replace(occurrence, alias=Alias(company, alias.via, alias.text, alias.words, 0))

    def _is_anothers_ticker(self, framed: str, written: str, alias: Alias) -> bool:
        """Whether a name in capitals is rather another company's ticker: "IAMGOLD (IAG)", or TEAM for Team."""
        owner = self._registry.cashtags.get(written, alias.company.id)
        is_recased = written != alias.text and alias.doubt > 1 and "known" not in alias.company.tags
        return owner != alias.company.id and (is_recased or framed == f"({written})")

    def ticker(self, written: str) -> Alias | None:
        """The alias for a word in capitals that may be a ticker."""
        if written not in self._tickers and bare_tickers.is_candidate(written, self._registry):
            self._tickers[written] = of_ticker(self._registry[self._registry.cashtags[written]], written)
        return self._tickers.get(written)

    def _longest(self, text: str, folded: str, words: list[str], first: int, start: int) -> Occurrence | None:
        word = words[first]
        best = None
        if first + 1 < len(words):
            for alias in self._phrases.get((word, words[first + 1]), ()):
                after = first + len(alias.words)
                if (best is None or after > best.after) and words[first:after] == alias.words:
                    end = _phrase_end(text, folded, start, alias)
                    best = Occurrence(alias, first, after, start, end) if end else best
        if best:
            return best
        end = start + len(word)
        written, framed = text[start:end], text[max(start - 1, 0) : end + 1]
        for alias in self._singles.get(word, ()):
            if alias.needs and written not in alias.needs and not _has_needs(alias, framed):
                continue
            if not (written.isupper() and self._is_anothers_ticker(framed, written, alias)):
                if not alias.doubt and len(word) <= MAX_INITIALS and alias.text.isupper() and not written.isupper():
                    alias = replace(alias, doubt=1)  # "amd" is as often a slip for "and".
                return Occurrence(alias, first, first + 1, start, end)
        if alias_of_ticker := self.ticker(written):
            return Occurrence(alias_of_ticker, first, first + 1, start, end)
        if word not in self._needs and (meant := self._misspellings.correct(word)):
            if meant not in self._needs:
                self._learn(meant)
            right = self._singles[meant][0]
            doubt = right.doubt if len(meant) >= _MIN_LETTERS_FOR_SURE_SLIP else 1
            return Occurrence(
                Alias(right.company, right.via, right.text, right.words, doubt, right.platform),
                first,
                first + 1,
                start,
                end,
            )
        return None


def _may_be_misspelt(alias: Alias) -> bool:
    is_plain = len(alias.words) == 1 and alias.via == "name" and alias.doubt <= 1
    return is_plain and alias.text[0].isalpha() and not alias.text.isupper()


def _phrase_end(text: str, folded: str, start: int, alias: Alias) -> int | None:
    """Where a name of several words ends; None if the text parts them as no name does, as by a full stop."""
    end = start + len(alias.words[0])
    for word in alias.words[1:]:
        at = folded.find(word, end)
        gap = text[end:at]
        if gap != " " and gap not in alias.text and not _GAP.fullmatch(gap):
            return None
        end = at + len(word)
    written = text[start:end]
    if alias.text[0] == "@":
        return end if text[start - 1 : start] == "@" else None
    # "at t" is not AT&T, though "Johnson Johnson" will do.
    lacks_sign = "&" in alias.text and "&" not in written and len(written) < _MIN_CHARS_WITHOUT_SIGN
    possessive = alias.words[-1] == "s" and written[-2] == " "
    return None if lacks_sign or possessive or not _has_needs(alias, written) else end


def _has_needs(alias: Alias, written: str) -> bool:
    return not alias.needs or any(map(written.__contains__, alias.needs))


def _stands_free(text: str, occurrence: Occurrence) -> bool:
    """Whether a name has a space on either side, or plain punctuation behind it."""
    before, behind = text[occurrence.start - 1 : occurrence.start], text[occurrence.end : occurrence.end + 2]
    return (not before or before in " \n") and (behind[:1] in " ,!?'’\n" or not behind[1:].strip())


def _in_no_address(text: str, occurrence: Occurrence) -> bool:
    """A quick way to tell for most hashtags, handles and names in brackets."""
    start, end = occurrence.start, occurrence.end
    opens = start < 2 or text[start - 2].isspace() or text[start - 1].isspace()
    return opens and text[end : end + 1] not in (".", "-", "@", ":", "/")


def _is_whole_name(text: str, blanked: str, occurrence: Occurrence) -> bool:
    """False for a part of a web address, a handle, an exchange's code, or a word with letters that `fold` drops."""
    start, end, alias = occurrence.start, occurrence.end, occurrence.alias
    before, behind = text[start - 1 : start], text[end : end + 1]
    if before == "@" and not text[max(start - 2, 0) : start - 1].isalnum():
        handle = _HANDLE.match(text, start - 1, end + _MAX_WORD_CHARS)
        return handle is not None and handle[0][1 + end - start :].lower() in ("", ".com")
    if blanked[start] == "\0":
        # Walmart.com and booking.com are names; walmart.com and booking.com/deals are addresses.
        domain_end = end + len(".com") * (text[start].isupper() and text.startswith(".com", end))
        whole = "\0" not in blanked[start - 1 : start] + blanked[domain_end : domain_end + 1]
        return whole and text.endswith(".com", 0, domain_end)
    if (before, behind) == ("(", ":") and _TICKER_OF_EXCHANGE.match(text, end):
        return False
    if any(letter.isalpha() and letter < _FIRST_CJK for letter in before + behind):
        return not alias.text.isascii() and alias.text.lower() in text[max(start - 2, 0) : end + 2].lower()
    return True
