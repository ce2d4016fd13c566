"""The `context` model: a small multilingual encoder, with a head that values each word for the company asked about."""

from tickerstorm.text.context.model import ContextModel

__all__ = ["ContextModel"]
