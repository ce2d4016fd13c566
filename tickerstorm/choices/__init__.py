"""What the user has chosen: the watchlist, the alert rules and what is muted."""

from tickerstorm.choices.current import Choices, CurrentChoices

__all__ = ["Choices", "CurrentChoices"]
