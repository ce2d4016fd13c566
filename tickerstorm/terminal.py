"""Keeps other people's text from acting as a command in a terminal or a spreadsheet."""

import re

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """The text on one line, with a space for each control character, so that offsets into it still hold."""
    return _CONTROLS.sub(" ", text)


def inert(cell: object) -> object:
    """A CSV cell that a spreadsheet will not run as a formula."""
    if not isinstance(cell, str):
        return cell
    shown = printable(cell)
    return f"'{shown}" if shown.lstrip().startswith(("=", "+", "-", "@")) else shown
