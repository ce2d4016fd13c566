"""The one policy of retries: once at once, then after pauses that double, and never sooner than the service asks."""

from urllib3.util.retry import RequestHistory, Retry

MAX_ASKED_S = 24 * 3600
"""The most of a service's `Retry-After` that is honoured, so that one odd answer cannot end the tries for good."""

_FAILURE = RequestHistory(None, None, None, None, None)
_MAX_DOUBLINGS = 32


def pause_s(failures: int, first_s: float, max_s: float, asked_s: float = 0.0) -> float:
    """The wait after this many failures in a row: none after one, `first_s` after two, and so on up to `max_s`."""
    retry = Retry(backoff_factor=first_s / 2, backoff_max=max_s, history=(_FAILURE,) * min(failures, _MAX_DOUBLINGS))
    return max(retry.get_backoff_time(), min(asked_s, MAX_ASKED_S))
