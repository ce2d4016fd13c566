"""The many spellings of a ticker, brought to one: `BRK.B` in America, `UMI.BR` elsewhere."""

import re

from tickerstorm.companies.company import DATA, read_rows

_EXCHANGES = read_rows(DATA / "exchanges.tsv")
MIC_OF_SUFFIX = {suffix: mic for suffix, mic, _ in reversed(_EXCHANGES)}
SUFFIX_OF_PREFIX = {prefix: suffix for suffix, mic, prefixes in _EXCHANGES for prefix in (mic, *prefixes.split("|"))}

_SEPARATOR = re.compile(r"[-_/ ]")


def normal(ticker: str) -> str:
    """`$brk-b` as `BRK.B`, `EBR:UCB` as `UCB.BR` and `NYSE:UCB` as `UCB.US`."""
    ticker = ticker.strip().upper()
    prefix, colon, rest = ticker.partition(":")
    if colon and (suffix := SUFFIX_OF_PREFIX.get(prefix.strip(" $"))):
        ticker = f"{rest.strip().removesuffix('.' + suffix)}.{suffix}"
    return _SEPARATOR.sub(".", ticker.removeprefix("$"))


def home_root(ticker: str) -> str | None:
    """`UMI` for `UMI.BR`; None for an American ticker, with or without a share class."""
    root, dot, suffix = ticker.rpartition(".")
    return root if dot and suffix in MIC_OF_SUFFIX else None


def exchange_of(ticker: str) -> str:
    """The MIC that a ticker's suffix stands for. The American exchanges share New York's calendar."""
    return MIC_OF_SUFFIX[ticker.rpartition(".")[2] if home_root(ticker) else "US"]
