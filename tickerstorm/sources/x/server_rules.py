"""Keeps the rules on X's server in step with the plan, within X's limit of 100 changes in 15 minutes."""

import logging
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any

import tweepy

from tickerstorm.sources.clocks import Clock
from tickerstorm.sources.x.backoff import WINDOW_S
from tickerstorm.sources.x.faults import Interruption, XError
from tickerstorm.sources.x.rules import MAX_RULES, TAG, RulePlan, companies_of

log = logging.getLogger(__name__)

PROMPT_CHANGES = 30
GATHER_S = 30
"""After `PROMPT_CHANGES` in a window, pauses are gathered for this long. At two changes a time, that makes 90."""
RETRY_S = 60

_RULES_PER_CALL = 100
_ROUNDS = 3
_CURE = "Change the watchlist, or the company's names in a companies file."


class ServerRules:
    """Leaves the app's other rules alone. A change that fails is put off, as long as some rule of ours brings posts."""

    def __init__(self, plan: RulePlan, clock: Clock) -> None:
        self._plan, self._clock = plan, clock
        self._changed_at: deque[float] = deque(maxlen=PROMPT_CHANGES)
        self._paused: frozenset[str] = frozenset()
        self._companies: list[str] = []
        self._put_off = ""
        self._retry_at = 0.0
        self._streamable = self._told_of_others = False

    @property
    def trouble(self) -> str:
        """What the user should know while the stream runs."""
        rejected = [f"{term} ({reason})" for term, reason in self._plan.rejected.items()]
        if not rejected:
            return self._put_off
        more = f" and {len(rejected) - 5} more" if rejected[5:] else ""
        return f"X rejected {', '.join(rejected[:5])}{more}, which the rules now leave out. {self._put_off}".strip()

    def due(self, paused: frozenset[str]) -> bool:
        """Whether a running stream should call `synchronise` now."""
        now = self._clock()
        busy = len(self._changed_at) == PROMPT_CHANGES and now - self._changed_at[0] < WINDOW_S
        may = now >= self._retry_at and not (busy and now - self._changed_at[-1] < GATHER_S)
        return may and (paused != self._paused or bool(self._put_off) or self._companies != list(self._plan.companies))

    def synchronise(self, client: tweepy.StreamingClient, paused: frozenset[str]) -> None:
        """Raises `Interruption` only if there is no use in streaming."""
        try:
            self._synchronise(client, paused)
        except Interruption as fault:
            if isinstance(fault, XError) or not self._streamable:
                raise
            self._retry_at = self._clock() + min(max(fault.at_least_s, RETRY_S), WINDOW_S)
            self._put_off = f"{fault} The stream goes on with the rules that X has, until they can be changed."
            return
        for company in sorted(paused - self._paused):
            log.warning("%s has had its share of today's budget for X, and is paused until midnight UTC.", company)
        self._paused, self._put_off, self._companies = paused, "", list(self._plan.companies)

    def _synchronise(self, client: tweepy.StreamingClient, paused: frozenset[str]) -> None:
        try:
            for _ in range(_ROUNDS):
                if not (rejected := self._change(client, paused)):
                    return
                self._leave_out(client, rejected)
        except (ValueError, LookupError, TypeError, AttributeError):
            raise Interruption("The answer about rules is not X's: check TICKERSTORM_X_URL.", "http") from None
        raise Interruption(f"X keeps rejecting rules. {_CURE}", "http")

    def _change(self, client: tweepy.StreamingClient, paused: frozenset[str]) -> dict[str, str]:
        """Gives the reason for each rule that X rejected, by its tag. X may then have made none of the others."""
        present = client.get_rules().get("data") or []
        ours = [rule for rule in present if (rule.get("tag") or "").startswith(TAG)]
        self._streamable = not companies_of(rule["tag"] for rule in ours).isdisjoint(self._plan.companies)
        if (others := len(present) - len(ours)) and not self._told_of_others:
            log.warning("The X app has %d rules that are not ours. Their posts count against the budget too.", others)
            self._told_of_others = True
        wanted = self._plan.rules(paused, MAX_RULES - others)
        stale = {rule["id"]: rule["value"] for rule in ours if wanted.get(rule["value"]) != rule["tag"]}
        kept = {rule["value"] for rule in present if rule["id"] not in stale}
        missing = [tweepy.StreamRule(value, tag) for value, tag in wanted.items() if value not in kept]
        # Adding comes first where it can, so that the companies beside a paused one are never without a rule.
        if len(present) + len(missing) > MAX_RULES or not wanted.keys().isdisjoint(stale.values()):
            self._send(client.delete_rules, list(stale))
            stale = {}
        rejected = {wanted[value]: reason for value, reason in _rejections(self._send(client.add_rules, missing))}
        if not rejected:
            self._streamable = True
            self._send(client.delete_rules, list(stale))
        return rejected

    def _leave_out(self, client: tweepy.StreamingClient, rejected: dict[str, str]) -> None:
        """Has X judge each term of these rules alone. If none is at fault, the rules go as a whole."""
        terms = {
            term: reason
            for tag, reason in rejected.items()
            for term in self._plan.terms_of(sorted(companies_of([tag])))
        }
        trials = {self._plan.rule([term]): term for term in terms}
        rules = [tweepy.StreamRule(value, TAG) for value in trials]
        errors = self._send(lambda some: client.add_rules(some, dry_run="true"), rules)
        self._plan.rejected |= {trials[value]: reason for value, reason in _rejections(errors)} or terms
        if not self._plan.terms_of(self._plan.companies):
            term, reason = next(iter(self._plan.rejected.items()))
            self._plan.rejected.clear()
            raise XError(f"X rejected every rule, such as {self._plan.rule([term])} ({reason}). {_CURE}")

    def _send(self, change: Callable[[list[Any]], Any], rules: list[Any]) -> list[dict[str, Any]]:
        errors = []
        for start in range(0, len(rules), _RULES_PER_CALL):
            self._changed_at.append(self._clock())
            errors += change(rules[start : start + _RULES_PER_CALL]).get("errors", ())
        return errors


def _rejections(errors: list[dict[str, Any]]) -> Iterator[tuple[str, str]]:
    """Each rejected rule's value, with X's reason."""
    for error in errors:
        if error.get("title") != "DuplicateRule":
            yield error["value"], " ".join(map(str, [error.get("title"), *error.get("details", ())]))[:200]
