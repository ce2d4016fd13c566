"""Supervises the one connection to X: its rules, its budget, its back-off and its refusals."""

import contextlib
import re
import threading
import time
from collections.abc import Iterator

import msgspec

from tickerstorm.companies import Company
from tickerstorm.errors import StoreUnavailable, TickerstormError
from tickerstorm.records import Post
from tickerstorm.settings import Settings
from tickerstorm.sources.buffer import Buffer
from tickerstorm.sources.clocks import Clock
from tickerstorm.sources.formats import x_v2
from tickerstorm.sources.formats.items import Deleted, Dropped, Item, Malformed
from tickerstorm.sources.live import STEADY_S, LiveSource, address
from tickerstorm.sources.trial import Trial
from tickerstorm.sources.watchlist import Watchlist
from tickerstorm.sources.x.backoff import Backoff
from tickerstorm.sources.x.budget import DAY_S, Budget
from tickerstorm.sources.x.client import Client
from tickerstorm.sources.x.faults import CONSOLE, TOKEN, Interruption, XError, from_body
from tickerstorm.sources.x.rules import NO_WATCHLIST, RulePlan, companies_of
from tickerstorm.sources.x.saved_state import SavedState
from tickerstorm.sources.x.server_rules import ServerRules
from tickerstorm.state.notebook import Notebook

URL = "https://api.x.com"

REFUSED_RETRY_S = 15 * 60
"""How long a refused token rests. Credit or enrolment can cure a refusal with no change on this side."""
FOLLOW_S = 0.5


class _Match(msgspec.Struct):
    tag: str | None = None


class _Matches(msgspec.Struct):
    matching_rules: list[_Match] = []


class XSource(LiveSource):
    """Its position numbers the posts that it has read. X has no history, so they are spooled until committed."""

    name = "x"

    def __init__(self, settings: Settings, notebook: Notebook, clock: Clock = time.time, stall_s: float = 25) -> None:
        super().__init__(Buffer(), clock)
        self._settings, self._stall_s = settings, stall_s
        self._url = address(settings.x_url, "TICKERSTORM_X_URL", "http", "https") if settings.x_url else URL
        self._plan = RulePlan(settings)
        self._watchlist = Watchlist(settings, notebook)
        self._companies: dict[str, Company] = {}
        self._planning = threading.RLock()
        """Held while the plan or the server's rules change."""
        self._budget = Budget(settings, ())
        self._backoff = Backoff()
        self._saved = SavedState(notebook)
        self._restored = False
        self._number = 0
        self._client: Client | None = None
        self._connected_at: float | None = None
        self._rules = ServerRules(self._plan, self._clocks.elapsed_s)

    def start(self, position: str | None) -> None:
        self._number = int(position) if position and position.isdecimal() else 0
        self._reader.start()

    def try_once(self) -> Iterator[Trial]:
        """The stream costs money, so only the rules are asked for."""
        client = Client(self._url, self._token(), self._stall_s, self._clock)
        try:
            with client.session:
                rules = client.get_rules().get("data") or []
        except Interruption as error:
            raise TickerstormError(str(error)) from None
        except (ValueError, AttributeError):
            raise TickerstormError("The answer about rules is not X's: check TICKERSTORM_X_URL.") from None
        yield Trial(self.name, f"X takes the token, and holds {len(rules)} rules; the stream was not opened")

    def committed(self, position: str) -> None:
        self._saved.release(int(position))

    def close(self) -> None:
        super().close()
        self._saved.close()

    def _interrupt(self) -> None:
        if client := self._client:
            client.interrupt()

    def _figures(self) -> dict[str, float]:
        if not self._restored:
            return {}
        now, budget = self._clock(), self._budget
        today = budget.today(now)
        return {
            "posts_today": today.posts,
            "originals_today": today.originals,
            "users_today": today.users,
            "cost_today_usd": round(budget.cost_usd(today), 6),
            "budget_usd": budget.daily_usd,
            "paused_companies": len(budget.paused(now)),
            "retry_in_s": round(self._backoff.wait_s(now), 2) if self._connected_at is None else 0,
        }

    def _read(self) -> None:
        if not self._restored:
            self._restore()
            return
        token = None
        self._follow_watchlist()
        companies = self._companies
        try:
            if not self._plan.companies:
                raise TickerstormError(NO_WATCHLIST)
            token = self._token()
            if self._may_connect():
                self._connect(token)
        except (XError, TickerstormError) as refusal:
            cured = lambda: self._companies is not companies or self._has_new_token(token)  # noqa: E731
            self._rest("failed", str(refusal), REFUSED_RETRY_S, cured)
        except Interruption as interruption:
            wait_s = self._backoff.wait_s(self._clock())
            detail = f"{interruption} Trying again in {wait_s:.3g} s."
            self._rest("reconnecting", detail, wait_s, lambda: not self._plan.companies)

    def _restore(self) -> None:
        try:
            self._budget.paid = self._saved.paid()
            self._budget.spending, self._backoff, spooled = self._saved.open(self._number)
        except StoreUnavailable:
            self._rest("reconnecting", "X waits for the store, which holds the day's spending.", 1)
            return
        self._restored = True
        threading.Thread(target=self._keep_rules, name="x-rules", daemon=True).start()
        for self._number, post in spooled:
            self._buffer.put(post, self._number)

    def _follow_watchlist(self) -> None:
        companies = self._watchlist.companies()
        with self._planning:
            if companies is not self._companies:
                self._plan.follow(companies.values(), self._watchlist.linker())
                self._companies, self._budget.companies = companies, self._plan.companies

    def _keep_rules(self) -> None:
        """Changes the rules when the watchlist does, since the reader may be waiting 20 s for its next line."""
        while not self._stopping.wait(FOLLOW_S):
            self._follow_watchlist()
            if (client := self._client) and self._connected_at is not None:
                try:
                    self._change_rules(client)
                except (Interruption, TickerstormError):
                    # The reader meets the same refusal as it connects again, and reports it.
                    client.interrupt()

    def _change_rules(self, client: Client) -> None:
        with self._planning:
            if self._rules.due(paused := self._budget.paused(self._clock())):
                self._rules.synchronise(client, paused)
                self._report("running", self._rules.trouble)
                if not self._plan.companies:
                    raise TickerstormError(NO_WATCHLIST)

    def _token(self) -> str:
        token = self._settings.secret("x_token")
        if token is None:
            raise TickerstormError(f"X needs a bearer token. Put the one from {CONSOLE} in {TOKEN}.")
        token = re.sub(r"(?i)^bearer\s+", "", token.strip("\"'"))
        if not re.fullmatch("[!-~]+", token):
            raise TickerstormError(f"The X token has spaces or odd characters. Put the token alone in {TOKEN}.")
        return token

    def _has_new_token(self, refused: str | None) -> bool:
        with contextlib.suppress(TickerstormError):
            return bool(self._plan.companies) and self._token() != refused
        return False

    def _may_connect(self) -> bool:
        """True if nothing stands in the way now. Otherwise it waits, and the caller starts over."""
        budget = self._budget
        # Another process may have held the connection, and spent, since this one last did.
        budget.spending = max(budget.spending, self._saved.spending(), key=lambda saved: (saved.day, saved.posts))
        now = self._clock()
        if budget.spent(now):
            detail = (
                f"The daily budget for X, ${budget.daily_usd:g}, is spent on {budget.today(now).posts:,} posts. "
                "The stream is closed until midnight UTC. To read more, raise TICKERSTORM_X_DAILY_BUDGET_USD."
            )
            self._rest("budget-spent", detail, DAY_S - now % DAY_S)
        elif wait_s := self._backoff.wait_s(now):
            self._rest("reconnecting", f"After earlier connects, X allows the next in {wait_s:.3g} s.", wait_s)
        else:
            return True
        return False

    def _connect(self, token: str) -> None:
        client = self._client = Client(self._url, token, self._stall_s, self._clock)
        asked = False
        try:
            with self._planning:
                self._rules.synchronise(client, self._budget.paused(self._clock()))
            asked = True
            self._backoff.connecting(self._clock())
            # The connect is on record before it is made, so that a process that keeps dying cannot outrun the limit.
            self._saved.save(self._backoff)
            self._saved.flush(1)
            if not self._stopping.is_set():
                client.stream(lambda line: self._on_line(client, line))
        except Interruption as error:
            # A token that is refused at the rules has cost no connect, so its replacement need not wait.
            if not self._stopping.is_set() and (asked or not isinstance(error, XError)):
                self._backoff.failed(error.fault, self._clock(), error.at_least_s)
                self._saved.save(self._backoff)
            raise
        finally:
            self._client = self._connected_at = None
            client.session.close()

    def _on_line(self, client: Client, line: bytes) -> None:
        now = self._clock()
        if self._connected_at is None:
            self._connected_at = self._clocks.elapsed_s()
            self._report("running", self._rules.trouble)
        elif self._backoff.faults and self._clocks.elapsed_s() - self._connected_at >= STEADY_S:
            self._backoff.steady()
            self._saved.save(self._backoff)
        if line:
            self._take(line, now)
        else:
            # An hour with keep-alives and no posts was quiet, not an outage.
            self._buffer.mark([int(now // 3600)])
        if self._stopping.is_set() or self._budget.spent(now):
            client.disconnect()
        else:
            self._change_rules(client)

    def _take(self, line: bytes, now: float) -> None:
        items: list[Item]
        try:
            items, errors = x_v2.decode(line)
        except Malformed:
            items, errors = [Dropped("malformed")], []
        for item in items:
            if isinstance(item, Deleted):
                self._buffer.delete(item.id)
                continue
            # A post that cannot be read was still delivered.
            paid: dict[str, int | None] = {}
            if b'"data"' in line:
                bill, paid = self._budget.bill_of(line, now)
                self._budget.charge(bill, self._payers(item, line), now)
            if isinstance(item, Post) and not self._clocks.is_future(item.created_at.timestamp()):
                self._number += 1
                self._saved.spool(self._number, item, self._budget.spending)
                self._buffer.put(item, self._number)
            else:
                self._saved.save(self._budget.spending)
                self._buffer.drop(item.reason if isinstance(item, Dropped) else "future")
            # After the spending, so that a kill between the two can only make the estimate too high.
            self._saved.save_paid(paid)
        if not items:
            self._buffer.drop("not-a-post")
            if interruption := from_body(str(errors)):
                raise interruption

    def _payers(self, item: Item, line: bytes) -> set[str]:
        """The watched companies that a post names or, if it names none, those whose rules brought it."""
        links = self._watchlist.linker().link(item.text) if isinstance(item, Post) else ()
        payers = {link.company for link in links if link.company in self._plan.companies}
        if not payers:
            with contextlib.suppress(ValueError, RecursionError):
                matches = msgspec.json.decode(line, type=_Matches).matching_rules
                payers = companies_of(match.tag or "" for match in matches).intersection(self._plan.companies)
        return payers
