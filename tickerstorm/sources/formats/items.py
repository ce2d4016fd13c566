"""What every format decodes to, and the checks that every post passes."""

import json
import re
import unicodedata
from datetime import UTC, datetime
from functools import lru_cache
from typing import Annotated, TypeVar

import msgspec
from msgspec import Meta, Struct

from tickerstorm.parsing.lines import NOT_UTF8
from tickerstorm.parsing.values import MAX_COUNT
from tickerstorm.records import Post

MAX_POST_CHARS = 25_000
"""The longest post that X allows."""
MAX_TEXT_CHARS = 2 * MAX_POST_CHARS + len("\n\n")
"""The longest text that a source gives: a post, a blank line and the post that it quotes."""
MAX_NAME_CHARS = 512
MAX_COMPANIES = 1000

EARLIEST = datetime(1990, 1, 1, tzinfo=UTC)
_SURROGATE = re.compile("[\ud800-\udfff]")

Count = Annotated[int, Meta(ge=0, le=MAX_COUNT)]
T = TypeVar("T")


class Malformed(ValueError):
    """An input that cannot be read. The message is a clause that says why."""


class Deleted(Struct, frozen=True, gc=False):
    """A notice that a post was removed."""

    id: str


class Dropped(Struct, frozen=True, gc=False):
    """An input that is left out, with its time if that shows the source to have been alive."""

    reason: str
    at: datetime | None = None
    detail: str = ""


class Alive(Struct, frozen=True):
    """A recording's note of the hours, since 1970, in which its source was up. It counts as no input."""

    hours: list[int]


Item = Post | Deleted | Dropped | Alive

NOT_A_POST = Dropped("not-a-post")


def decode_json(decoder: msgspec.json.Decoder[T], line: str | bytes) -> T:
    """Decodes a line, or raises `Malformed`.

    Python writes NaN for a missing number, and a text cut inside an emoji ends in half a surrogate pair. Neither is
    valid JSON, and neither is a reason to lose the post.
    """
    try:
        try:
            return decoder.decode(line)
        except msgspec.ValidationError:
            raise
        except msgspec.DecodeError:
            lenient = json.loads(line, parse_constant=lambda _: None, strict=False)
            return decoder.decode(whole_characters(json.dumps(lenient, ensure_ascii=False)))
    except msgspec.ValidationError as error:
        raise Malformed(f"it has an unexpected shape ({str(error)[:200]})") from None
    except RecursionError:
        raise Malformed("it is nested too deeply") from None
    except UnicodeError:
        raise Malformed(NOT_UTF8) from None
    except ValueError:
        raise Malformed("it is cut off or is not JSON") from None


def json_decoder(kind: type[T]) -> msgspec.json.Decoder[T]:
    """A decoder that also takes a number in quotes, as X's archives write them."""
    return msgspec.json.Decoder(kind, strict=False)


def whole_characters(text: str) -> str:
    """The text with U+FFFD for each half of a surrogate pair, which no store or encoder accepts."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def language_code(tag: str | None) -> str | None:
    """`en` for `EN` or `en-GB`. A language's name, such as `English`, is no code, and is left to the detector."""
    return _code_in(tag[:20]) if tag else None


@lru_cache(maxsize=256)
def _code_in(tag: str) -> str | None:
    code = re.match(r"\s*([a-z]{2,3})(?![a-z])", unicodedata.normalize("NFKC", tag).lower())
    return code[1] if code else None


def x_text(text: str) -> str:
    """Undoes X's escaping. It escapes only these three, and `html.unescape` would turn `S&P&reg` into `S&P®`."""
    if "&" not in text:
        return text
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def with_quote(comment: str, quoted: str | None) -> tuple[str, int | None]:
    """A post's `text` and `quote_at`: its comment, and after a blank line the text that it quotes."""
    if not quoted or not comment.strip():
        return quoted or comment, None
    return f"{comment}\n\n{quoted}", len(comment) + len("\n\n")


def checked(post: Post) -> Post:
    """The post, if it is within the limits that the steps and stores rely on."""
    if len(post.text) > MAX_TEXT_CHARS:
        raise Malformed(f"its text has {len(post.text):,} characters, and the limit is {MAX_TEXT_CHARS:,}")
    if post.created_at < EARLIEST:
        raise Malformed(f"it is dated {post.created_at.date()}, which is before {EARLIEST.year}")
    if not post.id:
        raise Malformed("its id is empty")
    if max(len(post.id), len(post.author or ""), len(post.original_id or ""), len(post.lang or "")) > MAX_NAME_CHARS:
        raise Malformed(f"its id, author or language is over {MAX_NAME_CHARS} characters")
    if post.quote_at is not None and post.quote_at > len(post.text):
        raise Malformed("its quote_at is past the end of its text")
    if post.companies and (len(post.companies) > MAX_COMPANIES or max(map(len, post.companies)) > MAX_NAME_CHARS):
        raise Malformed(f"it lists over {MAX_COMPANIES} companies, or one of over {MAX_NAME_CHARS} characters")
    if max(len(post.network), len(post.event or "")) > MAX_NAME_CHARS:
        raise Malformed(f"its network or event is over {MAX_NAME_CHARS} characters")
    return post
