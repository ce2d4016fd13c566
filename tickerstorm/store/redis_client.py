"""Connects to Redis, with a password that is read anew for each connection and never shown."""

import redis
from redis.backoff import NoBackoff
from redis.connection import parse_url
from redis.retry import Retry

from tickerstorm.errors import StoreUnavailable, TickerstormError
from tickerstorm.settings import Settings

_TIMEOUT_S = 10


class _Credentials(redis.CredentialProvider):
    def __init__(self, settings: Settings, username: str | None) -> None:
        self._settings = settings
        self._username = username or "default"

    def get_credentials(self) -> tuple[str, str]:
        try:
            return self._username, self._settings.secret("redis_password") or ""
        except TickerstormError as error:
            # The file may be in the middle of being replaced.
            raise StoreUnavailable(str(error)) from None


def connect(url: str, settings: Settings) -> tuple[redis.Redis, str]:
    """A client, and an address for it that is fit for a message."""
    try:
        options = dict(parse_url(url))
        if not options.get("password") and settings.secret("redis_password"):
            options["credential_provider"] = _Credentials(settings, options.pop("username", None))
        # One retry replaces a connection that died while it was idle. Waiting out an outage is the caller's choice.
        usual = {
            "protocol": 2,
            "socket_timeout": _TIMEOUT_S,
            "socket_connect_timeout": 3,
            "retry": Retry(NoBackoff(), 1),
        }
        pool = redis.ConnectionPool(**{**usual, "max_connections": 1000, **options})
        pool.connection_class(**pool.connection_kwargs)
    except (ValueError, TypeError, redis.RedisError):
        raise TickerstormError(
            "The store's address is not one that Redis takes: write it as redis://host:port/db, "
            "and give a password in TICKERSTORM_REDIS_PASSWORD."
        ) from None
    address = options.get("path") or f"{options.get('host', 'localhost')}:{options.get('port', 6379)}"
    return redis.Redis.from_pool(pool), str(address)
