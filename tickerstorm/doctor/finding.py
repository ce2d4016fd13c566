"""The result of one check."""

from typing import Literal

from msgspec import Struct


class Finding(Struct, frozen=True):
    """`detail` says what was found and, unless all is well, what to do about it."""

    check: str
    state: Literal["ok", "warning", "failed"]
    detail: str
