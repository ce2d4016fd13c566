"""Packs records into one plain string, since Storm cannot move JSON objects or arrays between workers."""

import base64
import functools
from typing import Any

import msgspec

FIELDS = ("attempt", "batch", "payload")
"""Every tuple has these: a key for this attempt at a batch, the id that all its attempts share, and packed records."""

_decoder = functools.cache(msgspec.msgpack.Decoder)


def pack(value: object) -> str:
    # This alphabet needs no escapes in Storm's JSON, and means the same in any default charset of the JVM.
    return base64.urlsafe_b64encode(msgspec.msgpack.encode(value)).decode("ascii")


def unpack(text: str, kind: Any) -> Any:
    return _decoder(kind).decode(base64.urlsafe_b64decode(text))
