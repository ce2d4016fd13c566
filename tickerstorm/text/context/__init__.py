"""The `context` model: small encoders, with heads that give each company its sentiment and its worth.

A text is cut into pieces, with one and the same piece for every company. Its language's encoder reads it once. For each
company, a head gives every piece its logits and a share of the attention, by the piece in its sentence, the company's
own pieces, and where the piece stands between the companies. The linear models' answers are blended into those.
"""

from tickerstorm.text.context.model import ContextModel

__all__ = ["ContextModel"]
