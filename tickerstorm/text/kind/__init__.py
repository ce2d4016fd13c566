"""Tells a post's kind: market, business, consumer or advert.

A post is market or business if those two together are at least as likely as the other two. To correct a sort of
mistake, add posts to the file of their kind and language in training/data/kind/, and run `python -m training.kind`.
"""

from tickerstorm.text.kind.classifier import KindClassifier

__all__ = ["KindClassifier"]
