"""What a post is about: its terms, and what happened."""

from collections.abc import Sequence

from msgspec import Struct

from tickerstorm.records import Link, Post
from tickerstorm.settings import Settings


class Subject(Struct, frozen=True, gc=False, array_like=True):
    event: str | None = None
    """What the post as a whole tells of."""
    events: tuple[str | None, ...] = ()
    """The same for each linked company, in order. Empty if there is none for any."""
    terms: tuple[str, ...] = ()


class SubjectReader:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def read(self, post: Post, lang: str, links: Sequence[Link]) -> Subject:
        return Subject()
