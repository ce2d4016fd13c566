"""Which of a text's links lie in which part of it."""

from collections.abc import Sequence

from tickerstorm.records import Link, Post

Span = tuple[int, int]


def links_before(links: Sequence[Link], at: int) -> list[Link]:
    cut = [Link(link.company, link.via, tuple(span for span in link.spans if span[1] <= at)) for link in links]
    return [link for link in cut if link.spans]


def links_from(links: Sequence[Link], at: int) -> list[Link]:
    """With offsets that start there."""
    cut = [Link(link.company, link.via, tuple((a - at, b - at) for a, b in link.spans if a >= at)) for link in links]
    return [link for link in cut if link.spans]


def is_about_its_tag(post: Post, links: Sequence[Link]) -> bool:
    """Whether the text is about a company that only the source names. Feeds also tag rivals and whole sectors."""
    return len(links) == 1 and not links[0].spans and len(set(post.companies)) == 1
