"""The companies that an owner holds in memory, within a bound on their rows."""

from collections.abc import Collection, Iterable

from tickerstorm.commit import timelines
from tickerstorm.commit.company import CompanyState
from tickerstorm.signals.company_record import company_record_in
from tickerstorm.signals.timeline import MEMORY_MS, Timeline
from tickerstorm.state.keys import shard_of
from tickerstorm.state.records import JournalEntry
from tickerstorm.store import Store

COMPANY_ROWS = 10_000
"""The most rows of one company that stories and weights look back on."""

OWNER_ROWS = 30_000, 100_000
"""The rows of all companies in one process's memory are held to `max_rows`, but within these bounds."""

_MIN_COMPANY_ROWS = 32


class HeldCompanies:
    def __init__(self, store: Store, max_rows: int) -> None:
        self._store = store
        self._max_rows = max_rows
        self._states: dict[str, CompanyState] = {}
        self._timelines: dict[str, tuple[Timeline, int]] = {}
        """Those of companies that another writer has changed, each with the time from which it did."""
        self._rows_since_count = 0
        self.company_rows = COMPANY_ROWS
        """The most rows that one company may keep for now."""

    def __getitem__(self, company: str) -> CompanyState:
        return self._states[company]

    def load(self, companies: Iterable[str]) -> None:
        missing = [company for company in companies if company not in self._states]
        records = self._store.company_records(missing) if missing else {}
        for company in missing:
            timeline, from_ms = self._timelines.pop(company, (None, 0))
            kept = timelines.caught_up(self._store, company, timeline, from_ms) if timeline else None
            self._states[company] = CompanyState(self._store, company, company_record_in(records.get(company)), kept)

    def note(self, entry: JournalEntry) -> None:
        """Lets go of what another writer's commit has changed, but keeps the rows from before that."""
        for company, from_ms in entry.changed_from_ms.items():
            if (state := self._states.pop(company, None)) and state.timeline:
                self._timelines[company] = state.timeline, from_ms
            elif held := self._timelines.get(company):
                self._timelines[company] = held[0], min(held[1], from_ms)

    def forget(self, companies: Iterable[str]) -> None:
        for company in companies:
            self._states.pop(company, None)
            self._timelines.pop(company, None)

    def forget_shards(self, shards: Collection[int]) -> None:
        self.forget([company for company in (*self._states, *self._timelines) if shard_of(company) in shards])

    def grown_by(self, rows: int) -> None:
        """Past the limit, quiet companies' rows go first, and then the oldest rows of the busiest."""
        self._rows_since_count += rows
        if self._rows_since_count <= OWNER_ROWS[0] // 10:
            return
        self._rows_since_count = 0
        self._timelines.clear()
        limit = min(max(self._max_rows, OWNER_ROWS[0]), OWNER_ROWS[1])
        if (held := self.row_count()) < limit // 4:
            self.company_rows = min(COMPANY_ROWS, 2 * self.company_rows)
        if held > limit:
            newest_ms = sorted(state.record.as_of_ms for state in self._states.values())[len(self._states) * 9 // 10]
            for state in self._states.values():
                if state.record.as_of_ms < newest_ms - MEMORY_MS:
                    state.timeline = None
        while self.row_count() > limit and self.company_rows > _MIN_COMPANY_ROWS:
            self.company_rows = max(_MIN_COMPANY_ROWS, self.company_rows * 2 // 3)
            for state in self._states.values():
                if state.timeline:
                    state.timeline.trim(self.company_rows)

    def row_count(self) -> int:
        return sum([len(state.timeline) for state in self._states.values() if state.timeline])
