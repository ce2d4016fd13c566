"""The very posts that a topic or a related term was counted from."""

from collections.abc import Sequence

from tickerstorm.queries.posts import PostPage, offset_in, shown
from tickerstorm.signals import rows
from tickerstorm.signals.samples import SEPARATOR
from tickerstorm.signals.tfidf import Ranked
from tickerstorm.state.keys import just_after, key_of
from tickerstorm.state.records import Span
from tickerstorm.store import Store
from tickerstorm.text.topics.terms import COMPANY


def posts_behind(
    store: Store, ranked: Sequence[Ranked], term: str, company: str | None, after: str | None = None, limit: int = 20
) -> PostPage:
    """A page of the posts of one of the ranked terms, the newest first.

    A post is shown as a mention of the term if that is a company, or else of `company` if it names that. The page is
    `partial` if the term's count was scaled up from a sample, or if some of the posts have aged out.
    """
    by_term = {one.term: one.posts for one in ranked}
    weighed = by_term.get(term) or by_term.get(COMPANY + term) or []
    posts = sorted([post for post, _ in weighed], key=lambda post: (post.time_ms, post.post_id), reverse=True)
    header = store.header()
    if header and header.rows_from_ms is not None:
        posts = [post for post in posts if post.time_ms > header.rows_from_ms]
    start, spans = offset_in(after), []
    for post in posts[start : start + limit]:
        named = [one[1:] for one in post.terms.split(SEPARATOR) if one.startswith(COMPANY)]
        key = key_of(post.time_ms, post.post_id)
        about = next((one for one in (company, term.removeprefix(COMPANY)) if one in named), None)
        spans.append(Span(rows.SERIES, about or next(iter(named), company or ""), key, just_after(key)))
    found = [(cell.company, rows.row_in(cell)) for page in store.pages(spans, 1) for cell in page]
    following = str(start + limit) if start + limit < len(posts) else None
    return PostPage(shown(store, found), following, len(posts) < round(sum(n for _, n in weighed)), len(posts))
