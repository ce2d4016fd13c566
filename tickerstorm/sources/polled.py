"""The base of a source that has one list of posts, as a user's own does."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from datetime import datetime

from tickerstorm.records import Post
from tickerstorm.sources.listings import Reach
from tickerstorm.sources.poller import Poller
from tickerstorm.sources.trial import Trial, found


class PolledSource(Poller):
    """A subclass sets `name` and writes `fetch`."""

    @abstractmethod
    def fetch(self) -> Iterable[Post]:
        """What the service has now. A post whose id was given before is skipped, also after a restart.

        It runs in the source's own thread, so it may block. After an exception it is called again later.
        """

    def try_once(self) -> Iterator[Trial]:
        try:
            dates = [self._completed(post).created_at.timestamp() for post in self.fetch()]
        except Exception as error:
            yield Trial(self.name, self._cause(error), answered=False)
        else:
            yield Trial(self.name, found(len(dates), dates, self._clock()))

    def _ask(self) -> str:
        dates = []
        for post in self.fetch():
            if self._stopping.is_set():
                return ""
            dates.append(at := _date_of(post))
            self._heard(past=False)
            self._give(post, self._listings.is_fresh(self.name, at, self._clock()))
        self._listings.note(self.name, Reach.of(dates, self._clock()), self._clock())
        self._heard()
        self._listings.save(self._number)
        return ""


def _date_of(post: object) -> float | None:
    """None for what is no post with a date, which is then refused."""
    date = getattr(post, "created_at", None)
    return date.timestamp() if isinstance(date, datetime) and date.tzinfo else None
