"""Makes the alert for a rule that has fired, and says why."""

from collections.abc import Sequence
from hashlib import blake2b
from itertools import islice
from typing import NamedTuple

import msgspec
from msgspec import Struct

from tickerstorm.figures import FIGURES
from tickerstorm.records import Alert, Label, Mode
from tickerstorm.settings import Settings
from tickerstorm.signals import events, rows, stories
from tickerstorm.signals.company_record import CompanyRecord
from tickerstorm.signals.rules import IMPACT, MAX_FOUND_AGE_MS, Breach
from tickerstorm.state.keys import key_of
from tickerstorm.state.records import Write
from tickerstorm.state.rows import Row
from tickerstorm.times import MINUTE_MS, from_ms, to_ms

SERIES = "alerts"
POSTS_IN_AN_ALERT = 5

FRESH_MS = 15 * MINUTE_MS
"""An older post from a stream or a pipe is a backfill, of which nobody is sent word."""

_NEWS_WORDS = {"positive": "good news", "negative": "bad news", "neutral": "news"}


class Kept(Struct, frozen=True, array_like=True):
    """An alert as its company's history holds it, with its leading story as that then stood."""

    alert: Alert
    story: stories.Summary | None = None

    def write(self) -> Write:
        key = key_of(to_ms(self.alert.at), self.alert.id)
        return Write(SERIES, self.alert.company or "", key, msgspec.json.encode(self))


class Cause(NamedTuple):
    """What set a rule off."""

    at_ms: int
    story: stories.Summary | None
    sign: Label
    event: str | None
    posts: tuple[str, ...]
    topics: tuple[str, ...] = ()

    @property
    def shown(self) -> Row | None:
        return self.story.shown if self.story else None


def item_cause(row: Row, recent: Sequence[Row]) -> Cause:
    """The item stands for its story, whatever earlier ones said."""
    others = [other for other in recent if other.story == row.story and other.post_id != row.post_id]
    story = msgspec.structs.replace(stories.summarise([row, *others]), most_telling=row)
    posts = row.post_id, *(other.post_id for other in others[: POSTS_IN_AN_ALERT - 1])
    return Cause(row.time_ms, story, row.label, row.event, posts)


def crowd_cause(breach: Breach, at_ms: int, recent: Sequence[Row], topics: tuple[str, ...], half_life_s: int) -> Cause:
    """`recent` holds the window's rows."""
    direction = 0 if breach.rule.figure == "buzz" else breach.direction
    counted = [row for row in recent if row.kind_weight]
    by_pull = sorted(counted, key=lambda row: rows.pull(row, direction, half_life_s), reverse=True)
    story = stories.leading(counted, direction, half_life_s, topics)
    sign: Label = ("positive" if direction > 0 else "negative") if direction else story.sign if story else "neutral"
    posts = tuple(row.post_id for row in islice(rows.one_per_story(by_pull), POSTS_IN_AN_ALERT))
    return Cause(at_ms, story, sign, events.leading(counted), posts, topics)


def is_fresh(row: Row, fresh: bool | None, now_ms: int) -> bool:
    """Whether an alert that this row sets off in a live run is worth sending. See `Post.fresh`."""
    return fresh is not False and now_ms - row.time_ms < (MAX_FOUND_AGE_MS if fresh else FRESH_MS)


def explained(
    breach: Breach,
    cause: Cause,
    company: str,
    name: str,
    record: CompanyRecord,
    mode: Mode,
    settings: Settings,
    seen_ms: int | None,
) -> Kept:
    """`record` holds the company's figures after the post that set the rule off."""
    now, rule, story = record.figures, breach.rule, cause.story
    what = str(FIGURES[rule.figure].alert).format(
        name=name, value=breach.value, score=now.score, news=_NEWS_WORDS[cause.sign]
    )
    if rule.figure == IMPACT:
        identity = f"{company} {rule.name} {cause.posts[0]}"
        reason = f"{what}: {cause.event}." if cause.event else f"{what}."
    else:
        identity = f"{company} {rule.name} {breach.direction} {record.counted_ms} {record.counted}"
        reason = (
            f"{what}, {'above' if breach.direction > 0 else 'below'} {breach.threshold:g}: {now.positive} positive, "
            f"{now.neutral} neutral and {now.negative} negative posts by {record.authors} authors "
            f"in {settings.window_h} h."
        )
    alert = Alert(
        id=blake2b(identity.encode(), digest_size=8).hexdigest(),
        mode=mode,
        at=from_ms(cause.at_ms),
        rule=rule.name,
        reason=reason,
        company=company,
        name=name,
        figure=rule.figure,
        value=breach.value,
        threshold=breach.threshold,
        score=now.score,
        change=now.change,
        z=now.z,
        buzz=now.buzz,
        evidence=now.evidence or 0.0,
        posts=cause.posts,
        topics=cause.topics,
        event=cause.event,
        story=story.first.story if story else None,
        sign=cause.sign,
        impact=story.shown.impact if story else None,
        url=rows.url_of(story.shown) if story else None,
        seen_at=None if seen_ms is None else from_ms(seen_ms),
    )
    return Kept(alert, story)
