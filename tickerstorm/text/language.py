"""Tells a post's language from its common words, its letters and what its source claims."""

import re

import pycld2

from tickerstorm.settings import Settings

_NOISE = re.compile(r"https?://\S+|[@$]\w+|&\w+;|[^\w\s'’]|\d")


class LanguageDetector:
    def __init__(self, settings: Settings) -> None:
        self._trust_tags = settings.trust_language_tags

    def detect(self, text: str, tag: str | None = None) -> str:
        if self._trust_tags and tag in ("en", "fr", "nl"):
            return tag
        try:
            sure, _, found = pycld2.detect(_NOISE.sub(" ", text[:1000]))
        except (pycld2.error, UnicodeError):
            return "und"
        return found[0][1] if sure else "en"
