"""Reads a request's body, within the limits of size and time."""

import asyncio
from typing import Annotated, Any, TypeVar

import msgspec
from fastapi import Depends, HTTPException, Request
from starlette.requests import ClientDisconnect

from tickerstorm.web import limits
from tickerstorm.web.service import json_of

T = TypeVar("T")


async def _body(request: Request) -> bytes:
    too_large = HTTPException(413, f"The body is over {limits.MAX_BODY_BYTES:,} bytes: send less at a time.")
    if int(request.headers.get("content-length", 0)) > limits.MAX_BODY_BYTES:
        raise too_large
    body = bytearray()
    try:
        async with asyncio.timeout(limits.MAX_UPLOAD_S):
            async for chunk in request.stream():
                body += chunk
                if len(body) > limits.MAX_BODY_BYTES:
                    raise too_large
    except (TimeoutError, ClientDisconnect):
        raise HTTPException(408, f"The body did not arrive within {limits.MAX_UPLOAD_S} s.") from None
    return bytes(body)


Body = Annotated[bytes, Depends(_body)]
"""Put it before a route's turn at the store, so that a slow upload holds up nobody."""


def decoded(body: bytes, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(body.decode("utf-8-sig"), type=kind)
    except msgspec.ValidationError as error:
        raise HTTPException(422, f"The body is wrong: {error}.") from None
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        raise HTTPException(400, "The body is not JSON in UTF-8: /docs shows its form.") from None


def takes(kind: Any, example: object) -> dict[str, Any]:
    """A route's `openapi_extra`."""
    content = {"application/json": json_of(kind)["application/json"] | {"example": example}}
    return {"requestBody": {"required": True, "content": content}}
