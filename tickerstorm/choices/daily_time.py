"""A time of day, such as that of the morning's brief."""

import re
from datetime import datetime, time
from typing import NamedTuple
from zoneinfo import ZoneInfo, available_timezones

from tickerstorm.errors import TickerstormError

_WRITTEN = re.compile(r"(?i)(\d{1,2})(?:[:.h](\d\d)(?::00)?)? ?(?:([ap])\.?m\.?)?(?: +(\S+))?")


class DailyTime(NamedTuple):
    at: time
    zone: ZoneInfo | None
    """None for the zone of the machine that acts on it."""

    def __str__(self) -> str:
        return f"{self.at:%H:%M} {self.zone or ''}".strip()

    def on_day_of(self, moment: datetime) -> datetime:
        day = moment.astimezone(self.zone).date()
        return datetime.combine(day, self.at, self.zone).astimezone(self.zone)


def daily_time(text: str) -> DailyTime:
    """Reads `08:00` or `7:30 am`, with or without a zone such as `Europe/Brussels` after it."""
    if found := _WRITTEN.fullmatch(text.strip()):
        hour, minute, half, zone = int(found[1]), int(found[2] or 0), found[3], found[4]
        zones = {name.lower(): name for name in available_timezones()} if zone else {}
        if (1 <= hour <= 12 if half else hour < 24) and minute < 60 and (not zone or zone.lower() in zones):
            hour = hour % 12 + 12 * (half.lower() == "p") if half else hour
            return DailyTime(time(hour, minute), ZoneInfo(zones[zone.lower()]) if zone else None)
    raise TickerstormError(f"{text[:60]!r} is no time of day: write 08:00, or with a zone, 08:00 Europe/Brussels.")
