"""Talks to one Redis or to a Cluster, with a password that is read anew for each connection and never shown."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from hashlib import sha1
from pathlib import Path
from typing import Any

import hiredis
import redis
from redis.backoff import NoBackoff
from redis.connection import parse_url
from redis.exceptions import NoPermissionError, NoScriptError, OutOfMemoryError, RedisClusterException
from redis.retry import Retry

from tickerstorm.errors import StoreDamaged, StoreRefused, StoreUnavailable, TickerstormError
from tickerstorm.settings import Settings
from tickerstorm.store import redis_nodes

Command = Sequence[Any]

_TIMEOUT_S = 10
_CROSS_SLOT = "hash to the same slot"
_SCRIPT = Path(__file__).with_name("atomic.lua").read_bytes()
_SCRIPT_SHA = sha1(_SCRIPT, usedforsecurity=False).hexdigest()


def step(name: str, keys: Sequence[str], *arguments: Any) -> Command:
    """A call of one of the steps in atomic.lua."""
    return "EVALSHA", _SCRIPT_SHA, len(keys), *keys, name, *arguments


def listed(commands: Iterable[Command]) -> list[Any]:
    """Commands as a step takes them."""
    words: list[Any] = []
    for command in commands:
        words.append(len(command))
        words += command
    return words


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


class _Server(redis.Redis):
    """One server, with a cheaper pipeline than redis-py's, which looks at each argument in Python."""

    def __init__(self, options: dict[str, Any]) -> None:
        super().__init__(connection_pool=redis.ConnectionPool(**options))
        self._idle: list[Any] = []
        """Connections that are kept out of the pool, whose checks cost as much as a short exchange."""

    def exchange(self, commands: Sequence[Command]) -> list[Any]:
        packed = [b"".join([hiredis.pack_command(tuple(command)) for command in commands])]
        try:
            connection = self._idle.pop()
        except IndexError:
            connection = self.connection_pool.get_connection()

        def attempt() -> list[Any]:
            try:
                connection.send_packed_command(packed)
                return [_reply(self.parse_response, connection, command[0]) for command in commands]
            except BaseException:
                # Replies that were not read would be taken for those of the next commands.
                connection.disconnect()
                raise

        try:
            return list(connection.retry.call_with_retry(attempt, lambda _: None))
        finally:
            self._idle.append(connection)

    def close(self) -> None:
        self.connection_pool.disconnect()


class RedisClient:
    """Finds out what its address leads to when it is first used: one server, a Cluster, or shards behind a proxy."""

    def __init__(self, url: str, settings: Settings) -> None:
        self._prefix = settings.redis_prefix
        try:
            hosts = [dict(parse_url(one)) for one in redis_nodes.one_for_each_host(url)]
            options = dict(hosts[0])
            if not options.get("password") and settings.secret("redis_password"):
                options["credential_provider"] = _Credentials(settings, options.pop("username", None))
            # One retry replaces a connection that died while it was idle. Waiting out an outage is the caller's choice.
            usual = {"protocol": 2, "socket_timeout": _TIMEOUT_S, "socket_connect_timeout": 3}
            self._options = {**usual, "retry": Retry(NoBackoff(), 1), "max_connections": 1000, **options}
            places = [(host.get("host", "localhost"), host.get("port", 6379)) for host in hosts]
            self._named = [self._server(*place) for place in places]
            pool = self._named[0].connection_pool
            pool.connection_class(**pool.connection_kwargs)
        except (ValueError, TypeError, redis.RedisError):
            raise TickerstormError(
                "The store's address is not one that Redis takes: write it as redis://host:port/db, "
                "and give a password in TICKERSTORM_REDIS_PASSWORD."
            ) from None
        self.address = str(options.get("path") or ",".join(f"{host}:{port}" for host, port in places))
        self._client: Any = None
        self._has_slots = False
        self._finding_out = threading.Lock()

    def _server(self, host: str, port: int) -> _Server:
        place = {} if "path" in self._options else {"host": host, "port": port}
        return _Server(self._options | place)

    @contextmanager
    def connection(self) -> Iterator[Any]:
        """The client, with its errors turned into ours."""
        try:
            yield self._client or self._find_out()
        except (redis.RedisError, RedisClusterException) as error:
            ours = self._ours(error)
            # A Cluster's client follows changes by itself. A server may have become a replica, or been sharded.
            if isinstance(ours, StoreUnavailable) and self._client in self._named:
                self._client = None
            raise ours from None

    @property
    def is_cluster(self) -> bool:
        """Whether a command must keep to the keys of one slot."""
        with self.connection():
            return self._has_slots

    def _find_out(self) -> Any:
        with self._finding_out:
            self._client = client = self._client or self._first_that_answers()
            return client

    def _first_that_answers(self) -> Any:
        replica, failure = None, None
        for server in self._named:
            try:
                hello = _hello(server)
                if b"cluster" in hello:
                    return self._cluster(server)
                self._has_slots = self._is_sharded(server)
                if b"replica" not in hello:
                    return server
                replica = replica or server
            except redis.AuthenticationError:
                raise
            except (redis.ConnectionError, redis.TimeoutError) as error:
                failure = failure or error
        if client := replica or self._remembered_cluster():
            return client
        raise failure or redis.ConnectionError("no host answers")

    def _remembered_cluster(self) -> Any:
        known = redis_nodes.remembered(self.address)
        for place in known.values():
            with suppress(redis.RedisError), self._server(*place) as server:
                # The address may since have gone to a node of another Cluster.
                if known.keys() & _nodes_of(server).keys():
                    return self._cluster(server)
        return None

    def _is_sharded(self, server: _Server) -> bool:
        """A proxy in front of shards, as in Redis Enterprise, shows only by refusing keys of several slots."""
        keys = [f"{self._prefix}:{stream}" for stream in ("updates", "alerts", "events")]
        # A subscriber may lack the right to run scripts.
        probes = ("EVAL", "return 1", len(keys), *keys), ("XREAD", "STREAMS", *keys, *["$"] * len(keys))
        return any(_CROSS_SLOT in str(reply) for reply in server.exchange(probes))

    def _cluster(self, server: _Server) -> Any:
        redis_nodes.remember(self.address, _nodes_of(server))
        options = {name: value for name, value in self._options.items() if name not in ("db", "connection_class")}
        if self._options.get("connection_class") is redis.SSLConnection:
            options["ssl"] = True
        reached = server.get_connection_kwargs()
        options |= {"host": reached.get("host", "localhost"), "port": reached.get("port", 6379)}
        self._has_slots = True
        return redis.RedisCluster(**options, require_full_coverage=False)

    def _ours(self, error: Exception) -> TickerstormError:
        where = f"Redis at {self.address}"
        # A pipeline's error quotes the command, which may hold a post's text.
        reason = str(error).rpartition(" caused error: ")[2].partition(" script: ")[0].rstrip(".").replace(". ", ": ")
        if isinstance(error, redis.AuthenticationError):
            return StoreRefused(
                f"{where} wants another password: set TICKERSTORM_REDIS_PASSWORD or TICKERSTORM_REDIS_PASSWORD_FILE."
            )
        if isinstance(error, NoPermissionError) or "user executing the script" in reason or "ACL failure" in reason:
            rule = f"~{self._prefix}:* &{self._prefix}:* +@all -@dangerous"
            return StoreRefused(f"{where} denies a right ({reason}): give the user at least `{rule}`.")
        if isinstance(error, OutOfMemoryError) or "'maxmemory'" in reason:
            return StoreRefused(f"{where} is full: raise its maxmemory, or lower the setting max_rows.")
        if "MISCONF" in reason:
            return StoreRefused(f"{where} cannot write to its disk, and so takes no writes: free some space there.")
        if _CROSS_SLOT in reason and self._has_slots:
            return StoreRefused(f"{where} is sharded without regard to {{hash tags}}: use its standard hashing policy.")
        if "WRONGTYPE" in reason or "not an integer" in reason:
            return StoreDamaged(f"in {where}: {reason}")
        return StoreUnavailable(f"Cannot use {where} ({reason}): check that it is up.")

    def one(self, *command: Any) -> Any:
        return self.many([command])[0]

    def many(self, commands: Sequence[Command]) -> list[Any]:
        """Sends commands in one round trip to each node, and gives their replies."""
        replies: list[Any] = []
        with self.connection() as client:
            if commands:
                replies = _pipelined(client, commands)
            if unknown := [place for place, reply in enumerate(replies) if isinstance(reply, NoScriptError)]:
                # Sending the script itself teaches it to just the nodes that need it.
                again = _pipelined(client, [("EVAL", _SCRIPT, *commands[place][2:]) for place in unknown])
                for place, reply in zip(unknown, again, strict=True):
                    replies[place] = reply
            for reply in replies:
                if isinstance(reply, Exception):
                    raise reply
        return replies

    def info(self, section: str) -> list[dict[str, Any]]:
        """What each primary says, or nothing if it is not allowed to."""
        with self.connection() as client:
            nodes = [client] if client in self._named else map(client.get_redis_connection, client.get_primaries())
            try:
                return [node.info(section) for node in nodes]
            except redis.ResponseError:
                return []

    def close(self) -> None:
        for client in {self._client, *self._named} - {None}:
            client.close()


def _hello(server: _Server) -> Any:
    """What a server says of itself. HELLO needs no right, where INFO and CLUSTER are often denied."""
    try:
        return server.execute_command("HELLO")
    except redis.ResponseError:
        return []


def _nodes_of(server: _Server) -> redis_nodes.Nodes:
    nodes = [node for slots in server.execute_command("CLUSTER", "SLOTS") for node in slots[2:]]
    return {name.decode(): (host.decode(), port) for host, port, name, *_ in nodes if host}


def _pipelined(client: Any, commands: Sequence[Command]) -> list[Any]:
    """A reply that is an error is given, not raised."""
    if isinstance(client, _Server):
        return client.exchange(commands)
    if len(commands) == 1:
        # A pipeline costs as much again as one command.
        return [_reply(client.execute_command, *commands[0])]
    with client.pipeline(transaction=False) as pipe:
        for command in commands:
            pipe.execute_command(*command)
        return list(pipe.execute(raise_on_error=False))


def _reply(read: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return read(*arguments)
    except redis.ResponseError as error:
        return error
