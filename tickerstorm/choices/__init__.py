"""What the user has chosen: the watchlist, the alert rules, what is muted, and the time of the brief."""

from tickerstorm.choices.current import CurrentChoices
from tickerstorm.choices.desk import Desk, Overview, Watched, WatchResult
from tickerstorm.choices.merged import Choices, ListedRule
from tickerstorm.choices.mutes import Mute, Mutes
from tickerstorm.choices.rules import rule_from

__all__ = [
    "Choices",
    "CurrentChoices",
    "Desk",
    "ListedRule",
    "Mute",
    "Mutes",
    "Overview",
    "WatchResult",
    "Watched",
    "rule_from",
]
