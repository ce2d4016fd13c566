"""Linux namespaces that keep a test cluster's open ports, and the checkout, out of reach."""

import contextlib
import ctypes
import fcntl
import os
import socket
import struct
import subprocess
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path

OPEN_PORTS = (
    "Nimbus, the supervisors and the workers listen on every network interface, with no password, and Storm has no "
    "setting to change that. Whoever reaches port 6627 can run code as you. Block ports 6627-6699 and 6700-6799 in "
    "your firewall, or stay off shared networks while the cluster runs."
)

_CLONE_NEWNET = 0x40000000
_SIOCSIFFLAGS = 0x8914
_IFF_UP = 1


@contextlib.contextmanager
def private_network() -> Iterator[None]:
    """Moves this thread, and all threads and programs that it starts, to a network with only loopback.

    That takes root, or a process started by `unshare --map-root-user --net`. Elsewhere it warns and stays.
    """
    libc = ctypes.CDLL(None)
    with contextlib.ExitStack() as stack:
        outside = stack.enter_context(Path("/proc/thread-self/ns/net").open()) if sys.platform == "linux" else None
        if outside and libc.unshare(_CLONE_NEWNET) == 0:
            stack.callback(libc.setns, outside.fileno(), _CLONE_NEWNET)
            with socket.socket() as control:
                fcntl.ioctl(control, _SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", _IFF_UP))
        else:
            warnings.warn(f"{OPEN_PORTS} On Linux, `unshare -rn COMMAND` gives it a private network.", stacklevel=3)
        yield


def hiding(folder: Path) -> list[str]:
    """A prefix for a command that then finds the folder empty, or nothing where the system has no way to do that."""
    user = [] if os.geteuid() == 0 else ["--map-root-user"]
    prefix = ["unshare", *user, "--mount", "sh", "-c", 'mount -t tmpfs tmpfs "$0" && exec "$@"', str(folder)]
    try:
        subprocess.run([*prefix, "true"], check=True, capture_output=True)
    except (OSError, subprocess.CalledProcessError):
        return []
    return prefix
