"""The bolts that each wrap one step."""

from streamparse import Stream, Tuple

from bolts.base import StepBolt
from stormkit.wire import FIELDS
from tickerstorm.pipeline.steps import Steps, Work
from tickerstorm.records import Batch

EMPTY = "empty"
"""The stream for a batch with no post left, which has only its counts to deliver and so skips the branches."""


class TickerBolt(StepBolt):
    """Keeps the posts that name a company."""

    step = Steps.tickers
    empty = Batch()

    def handle(self, tuples: list[Tuple]) -> None:
        self.steps.find_also(self.access.choices.get().added)
        super().handle(tuples)


class LanguageBolt(StepBolt):
    """Keeps the posts in the languages that are wanted."""

    step = Steps.language


class RelevanceBolt(StepBolt):
    """Decides which mentions count, and which posts may be news."""

    step = Steps.relevance
    outputs = (Stream(FIELDS), Stream(FIELDS, name=EMPTY))

    def stream_for(self, result: Work) -> str | None:
        return None if result.posts else EMPTY


class SentimentBolt(StepBolt):
    """Reads what each post says of each of its companies."""

    step = Steps.sentiment


class RetweetBolt(StepBolt):
    """Rates each post by how often it was retweeted."""

    step = Steps.retweets


class FollowerBolt(StepBolt):
    """Rates each post by the size of its author's audience."""

    step = Steps.followers


class TopicBolt(StepBolt):
    """Finds each post's terms."""

    step = Steps.topics
