"""Gives each little-known company the names that headlines use for it, each as doubtful as its words call for."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from tickerstorm.companies import legal_names
from tickerstorm.companies.company import MARKS, Company, read_rows
from tickerstorm.companies.cues import CUES
from tickerstorm.companies.folding import fold, name_key
from training.companies import name_uses
from training.companies.everyday import commonness
from training.companies.tables import HERE

_DISTINCT_NAMES = {name_key(row[0]) for row in read_rows(HERE / "distinct_names.tsv")}
"""Names that are common only because their company is, which word counts cannot tell from everyday words."""

_MAX_COMMONNESS = (2.5, 3.2, 4.2, 4.5)
"""How common a first word may be and still stand for its company, by the company's size."""

_MAX_COMMONNESS_OF_RARE = 1.0
_MIN_COMMONNESS_OF_NAMESAKE = 3.6
"""A commoner word with a capital is mostly a person or a place: Powell, Manhattan."""

_MIN_USES_TO_JUDGE = 5
_MIN_CONFIRMED_SHARE = 0.12

Names = Mapping[str, Sequence[str]]


def named(companies: list[Company], listed: Names, written: Names) -> tuple[list[Company], name_uses.Counts]:
    """The companies with their names, and how the names are used. `listed` and `written` are names by company id."""
    whole = [_with_whole_names(each, listed.get(each.id, ()), written.get(each.id, ())) for each in companies]
    whole = _without_clashes(whole, written)
    openings = _openings(whole)
    counts = name_uses.count([_with(company, openings[company.id]) for company in whole])
    finished = []
    for company in whole:
        given = {_words(name) for name in written.get(company.id, ())}
        if company.size > 1 or commonness(name_key(company.name)) < _MAX_COMMONNESS[-1]:
            given.add(_words(company.name))
        kept = (
            n
            for n in company.names
            if "known" in company.tags or _words(n) in given or not _is_mostly_words(n, company, counts)
        )
        likely = {name: mark for name, mark in openings[company.id].items() if _is_likely(name, company, counts)}
        finished.append(_with(replace(company, names=tuple(kept)), likely))
    return finished, counts


def _with(company: Company, names: Mapping[str, str]) -> Company:
    """A later mark of a name replaces an earlier one."""
    spellings = {_words(name): name for name in company.names}
    marked = {spellings.get(_words(name), name): mark for name, mark in names.items()}
    marks = {name: mark for name, mark in (company.marks | marked).items() if mark}
    return replace(company, names=tuple(dict.fromkeys((*company.names, *marked))), marks=marks)


def _words(name: str) -> tuple[str, ...]:
    return tuple(fold(name).split())


def _with_whole_names(company: Company, listed: Iterable[str], written: Iterable[str]) -> Company:
    if "known" not in company.tags:
        of_cashtags = {tag: mark for tag, mark in company.marks.items() if tag[0] == "$"}
        company = replace(company, names=(), marks=of_cashtags)
        for name in (company.name, *listed):
            names = legal_names.names_of(name, commonness)
            company = _with(
                company, names | {n: min(m, "?") for n, m in names.items() if name_key(n) in _DISTINCT_NAMES}
            )
    for marked in written:
        name = marked.rstrip(MARKS)
        most = "?" if name_key(name) in _DISTINCT_NAMES or len(fold(name).split()) > 1 else "??"
        company = _with(company, {name: marked[len(name) :] or min(legal_names.mark_of(name, commonness), most)})
    return company


def _rank(company: Company) -> int:
    return 5 if "known" in company.tags else company.size


def _without_clashes(companies: list[Company], written: Names) -> list[Company]:
    """A name that several share goes to a known one, to one that it was written for, or else to the largest."""

    def claim(company: Company, name: str) -> tuple[bool, bool, int, bool]:
        is_written = _words(name) in map(_words, written.get(company.id, ()))
        return "known" in company.tags, is_written, company.size, name == company.name

    best: dict[tuple[str, ...], tuple[bool, bool, int, bool]] = {}
    for company in companies:
        for name in (*company.names, *company.products):
            best[_words(name)] = max(claim(company, name), best.get(_words(name), claim(company, name)))
    return [
        replace(c, names=tuple(n for n in c.names if "known" in c.tags or claim(c, n) == best[_words(n)]))
        for c in companies
    ]


def _openings(companies: list[Company]) -> dict[str, dict[str, str]]:
    """The first words of each company's names, where no company of about its size begins with them too."""
    taken = {name_key(name) for company in companies for name in (*company.names, *company.products)}
    claims: dict[str, dict[str, tuple[int, str]]] = defaultdict(dict)
    for company in companies:
        for words in map(str.split, (company.name, *company.names)):
            for opening in (" ".join(words[:count]).rstrip(",.") for count in range(1, len(words))):
                claims[name_key(opening)].setdefault(company.id, (_rank(company), opening))
    by_id = {company.id: company for company in companies}
    found: dict[str, dict[str, str]] = defaultdict(dict)
    for key, claimants in claims.items():
        (company_id, (rank, opening)), *rivals = sorted(claimants.items(), key=lambda item: -item[1][0])
        company, words = by_id[company_id], fold(opening).split()
        if key in taken or "known" in company.tags or len(key) < 3 or (rivals and rank - rivals[0][1][0] < 2):
            continue
        if not opening[-1].isalnum() or opening.split()[-1].islower() or words[-1] in CUES["phrase_ends"]:
            continue
        if len(words) > 1 or (commonness(key) < _MAX_COMMONNESS[rank] and key not in CUES["first_names"]):
            least = "?" if min(map(commonness, words)) < _MAX_COMMONNESS_OF_RARE else "??"
            found[company_id][opening] = max(legal_names.mark_of(opening, commonness), least)
    return found


def _is_mostly_words(name: str, company: Company, counts: name_uses.Counts) -> bool:
    """Whether headlines often have these everyday words, and seldom with a sign of the company.

    A sizeable company keeps a name that seldom lacks its capital, since lists of movers give no such sign.
    """
    lower, capital, confirmed = counts.get(_words(name), (0, 0, 0))
    rarest = min(map(commonness, _words(name)), default=0)
    if company.size > 1 and lower <= _MIN_CONFIRMED_SHARE * capital and rarest < _MIN_COMMONNESS_OF_NAMESAKE:
        return False
    is_judged = rarest > _MAX_COMMONNESS[0] and lower + capital >= _MIN_USES_TO_JUDGE
    return is_judged and confirmed < _MIN_CONFIRMED_SHARE * (lower + capital)


def _is_likely(opening: str, company: Company, counts: name_uses.Counts) -> bool:
    """A long cut of a name is kept only if some headline has it, and a small company's common words if one means it."""
    if company.size < 2 and min(map(commonness, _words(opening))) > _MAX_COMMONNESS[2]:
        return counts.get(_words(opening), (0, 0, 0))[2] > 0 and not _is_mostly_words(opening, company, counts)
    is_short = len(opening.split()) <= (2 if company.size else 1)
    return (is_short or _words(opening) in counts) and not _is_mostly_words(opening, company, counts)
