"""`score` and `explain`: what the steps make of each post, with nothing stored."""

import logging
import sys
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from datetime import UTC, datetime

import click
from msgspec.structs import replace
from rich.text import Text

from tickerstorm.cli.options import SCORING, json_flag, with_settings
from tickerstorm.cli.output import console, print_json, signed, table
from tickerstorm.companies import load_registry
from tickerstorm.pipeline.steps import Steps
from tickerstorm.records import DECISIVE_IMPACT, NEWS, NEWS_IMPACT, OPINION_IMPACT, Kind, Mention, ScoredPost, Word
from tickerstorm.settings import Settings
from tickerstorm.sources.files import FileSource
from tickerstorm.sources.formats import plain_post
from tickerstorm.terminal import printable

log = logging.getLogger(__name__)

KINDS: dict[Kind, str] = {
    "market": "about a share, its trading or the results",
    "business": "about a company as a business",
    "consumer": "everyday talk, or talk of a product",
    "advert": "an advert or a bot's routine notice",
}


@click.command()
@with_settings(*SCORING, "date_order", "columns")
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
def score(settings: Settings, files: Sequence[str]) -> None:
    """Print one JSON line for each post, in order. A FILE may be compressed, a folder, or - for standard input."""
    steps = Steps(settings).loaded()
    left_out: Counter[str] = Counter()
    with closing(FileSource(files, settings, as_given=True)) as source:
        source.start(None)
        while not source.finished:
            if batch := source.poll(200, 0.05):
                left_out.update({**batch.dropped, "deletion": len(batch.deleted)})
                for post in batch.posts:
                    print_json(steps.line(post))
    if +left_out:
        log.info("Lines with no post to score: %s.", ", ".join(f"{n:,} {why}" for why, n in (+left_out).items()))


@click.command()
@with_settings(*SCORING)
@click.argument("text", nargs=-1, required=True)
@click.option("--followers", type=click.IntRange(min=0), metavar="N", help="The author's followers.")
@click.option("--retweets", type=click.IntRange(min=0), metavar="N", help="How often the post was retweeted.")
@click.option("--news", is_flag=True, help="Read it as an outlet's headline, and not as a person's post.")
@json_flag
def explain(
    settings: Settings, text: Sequence[str], followers: int | None, retweets: int | None, news: bool, as_json: bool
) -> None:
    """Show how a text is scored, word by word. Put it in single quotes, or the shell takes $AAPL for a variable."""
    given = sys.stdin.read().strip() if text == ("-",) else " ".join(text)
    post = plain_post({"text": given, "followers": followers, "retweets": retweets}, datetime.now(UTC))
    scored = Steps(settings).score(replace(post, network=NEWS) if news else post)
    if as_json:
        print_json(scored)
        return
    out = console()
    event = f", event {scored.event}" if scored.event else ""
    out.print(f"Language {scored.lang}, overall {scored.label} (", signed(scored.sentiment), f"){event}", sep="")
    out.print(f"Kind {scored.kind}: {KINDS[scored.kind]}.")
    out.print(_effect(scored, settings))
    if scored.dropped:
        _print_words(post.text, scored.words)
    for mention in scored.mentions:
        name = printable(f"{load_registry(settings).name(mention.company)} ({mention.company})")
        out.print(Text.assemble("\n", (name, "bold"), f", by {mention.via}: {mention.label}"))
        out.print(_worth(mention))
        _print_words(post.text, mention.words)
        out.print(_sum(mention, settings))


def _effect(scored: ScoredPost, settings: Settings) -> str:
    """What the post would do to a company's figures in a stream."""
    if scored.dropped == "language":
        return f"Dropped (language): only {', '.join(settings.languages)} are kept."
    if scored.dropped:
        return f"Dropped ({scored.dropped}): it names no listed company. Try `tickerstorm companies NAME`."
    setting = f"{scored.kind}_weight"
    weight = getattr(settings, setting)
    if weight and not any(mention.counts for mention in scored.mentions):
        return "It does not count: it is filler or a list, or it names its companies only in passing."
    counts = "counts in full" if weight == 1 else "counts in part" if weight else "does not count"
    effect = f"It {counts} in score, z, buzz, alerts and topics ({setting} = {weight:g})."
    return f"{effect} It counts in consumer_score." if scored.kind == "consumer" else effect


def _worth(mention: Mention) -> str:
    landmarks = {"filler": 0.0, "opinion": OPINION_IMPACT, "news": NEWS_IMPACT, "decisive news": DECISIVE_IMPACT}
    nearest = min(landmarks, key=lambda name: abs(landmarks[name] - mention.impact))
    counts = "counts" if mention.counts else "does not count"
    return (
        f"Event {mention.event or 'none'}, impact {mention.impact:.2f} (nearest to {nearest}). This mention {counts}."
    )


def _print_words(text: str, words: Sequence[Word]) -> None:
    out, values = console(), table("Word", ">Value")
    out.print(_tinted(text, words))
    for word in words:
        values.add_row(printable(word.word), signed(word.value, 3))
    if words:
        out.print(values)


def _tinted(text: str, words: Sequence[Word]) -> Text:
    shown = Text(printable(text))
    for word in words:
        if abs(word.value) >= 0.02:
            shown.stylize("green" if word.value > 0 else "red", word.at, word.at + len(word.word))
    return shown


def _sum(mention: Mention, settings: Settings) -> Text:
    return Text.assemble(
        *("score ", signed(mention.score), f" = {settings.sentiment_weight:g} × sentiment ", signed(mention.sentiment)),
        *(f" + {settings.retweet_weight:g} × retweet ", signed(mention.retweet)),
        *(f" + {settings.follower_weight:g} × follower ", signed(mention.follower)),
    )
