"""The ways into a Redis: the hosts that its address names, and the nodes that its Cluster had when it was last seen."""

import logging
import re
from hashlib import blake2b
from pathlib import Path

import msgspec
from platformdirs import user_state_path

log = logging.getLogger(__name__)

Nodes = dict[str, tuple[str, int]]
"""The host and port of each node, by the id that the Cluster knows it by."""

_URL = re.compile(r"(?P<start>rediss?://(?:[^/?]*@)?)(?P<hosts>[^/?]*)(?P<end>.*)")


def one_for_each_host(url: str) -> list[str]:
    """An address for each host, from `redis://a:1,b:2/0` or from whole addresses with commas between."""
    urls = []
    for whole in re.split(r",\s*(?=rediss?://)", url):
        parts = _URL.fullmatch(whole)
        hosts = re.findall(r"[^,\s]+", parts["hosts"]) if parts else []
        urls += [parts["start"] + host + parts["end"] for host in hosts] if parts and hosts else [whole]
    return urls


def remembered(address: str) -> Nodes:
    try:
        return msgspec.json.decode(_file(address).read_bytes(), type=Nodes)
    except (OSError, msgspec.DecodeError):
        return {}


def remember(address: str, nodes: Nodes) -> None:
    """Keeps the nodes for the processes that start later on this machine."""
    if nodes != remembered(address):
        try:
            _file(address).parent.mkdir(parents=True, exist_ok=True)
            _file(address).write_bytes(msgspec.json.encode(nodes))
        except OSError as error:
            log.warning("Cannot remember the Cluster's nodes (%s): name several in the store's address.", error)


def _file(address: str) -> Path:
    name = blake2b(address.encode(), digest_size=8).hexdigest()
    return user_state_path("tickerstorm") / f"redis-nodes-{name}.json"
