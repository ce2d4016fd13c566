"""Prints how well and how fast companies are found: `python -m benchmarks.linking`.

The rows on public data need PUBLIC_DATA_DIR.
"""

import csv
import gzip
import json
import os
import re
import time
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from pathlib import Path
from typing import Any

from tickerstorm.companies import Linker, Registry, load_registry
from tickerstorm.companies.company import read_rows
from tickerstorm.settings import Settings

EVERYDAY_NAMES = Path(__file__).parents[1] / "tests/companies/everyday_names_test.tsv"
AIRLINES = {"Virgin America": "ALK", "United": "UAL", "Southwest": "LUV", "US Airways": "AAL", "American": "AAL"}

NOT_TICKERS = re.compile("AI|ALL|AM|ASIC|ASX|BE|BY|DD|DTE|FOR|GO|IT|MS|NOW|ON|PR|RH|RSI|SHIP|TOP|TV|YOU")
"""Model-labelled: the tickers that stand for something else wherever the forum titles have them."""

EUROPE = re.compile(r".+\.(?:AS|AT|BR|CO|DE|HE|IR|L|LS|MC|MI|OL|PA|ST|SW|VI|WA)")

Figures = Iterator[tuple[str, str]]


def main() -> None:
    started = time.process_time()
    linker = Linker(Settings())
    figures = [("loading", f"{time.process_time() - started:.2f} s"), *everyday_names(linker, EVERYDAY_NAMES)]
    if folder := os.environ.get("PUBLIC_DATA_DIR"):
        figures += public_figures(linker, load_registry(Settings()), Path(folder))
    print("| measure | result |\n| --- | --- |")
    for measure, result in figures:
        print(f"| {measure} | {result} |")


def companies(linker: Linker, text: str) -> set[str]:
    return {link.company for link in linker.link(text)}


def share(hits: list[bool]) -> str:
    return f"{sum(hits) / len(hits):.3f} of {len(hits):,}"


def everyday_names(linker: Linker, path: Path) -> Figures:
    results = [(meant == "company", company in companies(linker, text)) for company, meant, text in read_rows(path)]
    yield "everyday-word names, precision", share([meant for meant, linked in results if linked])
    yield "everyday-word names, recall", share([linked for meant, linked in results if meant])


def public_figures(linker: Linker, registry: Registry, folder: Path) -> Figures:
    market = [row["text"] for row in rows_of(folder / "market/tweets.jsonl.gz")]
    ordinary = [row["text"] for name in ("language", "tweets-fr") for row in rows_of(folder / f"dev/{name}.jsonl")]
    yield "a market tweet", f"{microseconds(linker.link, market):.1f} µs"
    yield "an ordinary post", f"{microseconds(linker.link, [t for t in ordinary if not linker.link(t)] * 20):.1f} µs"
    yield "25,000 characters of market tweets", f"{microseconds(linker.link, [' '.join(market)[:25_000]]) / 1e3:.1f} ms"

    with (folder / "market/prices.csv").open(encoding="utf-8") as prices:
        stocks = {row["Ticker"].replace("-", ".") for row in csv.DictReader(prices)}
    found = [
        registry.by_ticker(tag) in companies(linker, text)
        for text in market
        for tag in stocks.intersection(re.findall(r"(?<!\w)\$([A-Z]+(?:\.[AB])?)\b", text.upper()))
    ]
    yield "cashtags of the market data's 87 stocks found", share(found)

    # A headline that opens with one cashtag is about that company, so its name should be found without the cashtag.
    news = [row["text"] for name in ("news-en", "events-en") for row in rows_of(folder / f"dev/{name}.jsonl")]
    openings = [re.match(r"\$([A-Z]+)(?: -|:) ([^$]+)$", text) for text in news]
    named = [(registry.by_ticker(match[1]), match[2]) for match in openings if match]
    yield "headlines linked by name alone", share([c in companies(linker, text) for c, text in named if c])

    tweets = [row for row in rows_of(folder / "dev/airlines-en.jsonl") if row["airline"] in AIRLINES]
    yield "tweets to airlines linked", share([AIRLINES[t["airline"]] in companies(linker, t["text"]) for t in tweets])
    headlines = list(rows_of(folder / "dev/news-2026-model-labelled.jsonl"))
    linked = [{link.company for link in linker.link(row["text"], outlet=True)} for row in headlines]
    yield from headline_figures(registry, headlines, linked, folder)
    yield from collisions(linker, registry, folder)
    yield from bare_tickers(linker, registry, folder)
    yield from firehose(linker, folder)


def labelled_company(registry: Registry, label: Mapping[str, Any]) -> str | None:
    """The id for a label's ticker, or for its name where the ticker is missing or of a listing that we lack."""
    named = registry.by_name(label["name"])
    return registry.by_ticker(label["ticker"] or "") or (named[0].id if len(named) == 1 else None)


def headline_figures(
    registry: Registry, rows: Sequence[Mapping[str, Any]], linked: Sequence[Set[str]], folder: Path
) -> Figures:
    """`linked` has the companies of each labelled headline. One that the registry lacks counts as missed."""
    with (folder / "companies/europe-and-canada.csv").open(encoding="utf-8") as file:
        tiny = {row["symbol"] for row in csv.DictReader(file) if row["market_cap"] in ("Micro Cap", "Nano Cap")}
    american, european, right = [], [], []
    for row, found in zip(rows, linked, strict=True):
        meant = [labelled_company(registry, label) for label in row["companies"]]
        right += [company in meant for company in found]
        for label, company in zip(row["companies"], meant, strict=True):
            ticker = label["ticker"] if label["importance"] else None
            if ticker and "." not in ticker.removesuffix(".A").removesuffix(".B"):
                american.append(company in found)
            elif ticker and EUROPE.fullmatch(ticker) and ticker not in tiny:
                european.append(company in found)
    yield "US companies of importance 1 or more, found", share(american)
    yield "the same in Europe, micro caps aside", share(european)
    yield "links in headlines that are right", share(right)


def bare_tickers(linker: Linker, registry: Registry, folder: Path) -> Figures:
    """Every word in capitals that is a company's ticker counts as one, unless it is one of `NOT_TICKERS`."""
    results = []
    for row in rows_of(folder / "dev/forum-titles-en.jsonl"):
        linked = companies(linker, row["text"])
        for word in set(re.findall(r"(?<![$\w])[A-Z]{2,5}\b", row["text"])):
            if company := registry.by_ticker(word):
                results.append((not NOT_TICKERS.fullmatch(word), company in linked))
    yield "bare tickers in forum titles found", share([linked for meant, linked in results if meant])
    yield "other words in those titles taken for tickers", share([linked for meant, linked in results if not meant])


def firehose(linker: Linker, folder: Path) -> Figures:
    """Only the posts that release 0.1.0 linked have a label, which is `no-company` where that link was wrong."""
    rows = [(row.get("kind"), bool(linker.link(row["text"]))) for row in rows_of(folder / "dev/firehose-en.jsonl")]
    right = [linked for kind, linked in rows if kind not in (None, "no-company")]
    yield "Bluesky posts that name a company, linked", share(right)
    yield "Bluesky posts that only seem to, linked", share([linked for kind, linked in rows if kind == "no-company"])
    yield "all other Bluesky posts, linked", share([linked for kind, linked in rows if kind is None])


def collisions(linker: Linker, registry: Registry, folder: Path) -> Figures:
    """Each tweet is labelled by whether its cashtag means the London company, and not a coin or an American twin."""
    london = {c.id: tag[:-2] for c in registry for tag in c.cashtags if tag.endswith(".L") and c.exchange == "XLON"}
    results = []
    for row in rows_of(folder / "payloads/x-v1-stream-2018.jsonl"):
        text = row.get("extended_tweet", {}).get("full_text", row["text"])
        tags, linked = set(re.findall(r"\$([A-Z]+)\b", text.upper())), companies(linker, text)
        results += [(row["label"] == 1, company in linked) for company, tag in london.items() if tag in tags]
    yield "bare cashtags of London companies, precision", share([meant for meant, linked in results if linked])
    yield "bare cashtags of London companies, recall", share([linked for meant, linked in results if meant])


def rows_of(path: Path) -> Iterator[dict[str, Any]]:
    with gzip.open(path, "rt", encoding="utf-8") if path.suffix == ".gz" else path.open(encoding="utf-8") as lines:
        yield from map(json.loads, lines)


def microseconds(work: Callable[[str], object], texts: list[str]) -> float:
    """Processor time for each text."""
    started = time.process_time()
    for text in texts:
        work(text)
    return (time.process_time() - started) / len(texts) * 1e6


if __name__ == "__main__":
    main()
