"""Tells what happened from a post's words: patterns for three languages, and a linear classifier for English."""

from tickerstorm.text.events.tagger import EventTagger

__all__ = ["EventTagger"]
