"""Picks what to read of a text that is too long for the encoder."""

from collections.abc import Sequence

from tickerstorm.text.context.pieces import COMPANY, Piece

MAX_PIECES = 94


def excerpt(text: str, pieces: Sequence[Piece], anchors: Sequence[int]) -> list[Piece]:
    """The sentences around the first, middle and last anchor. With no anchors: the start, middle and end."""
    spread = anchors or range(len(pieces))
    chosen = sorted({spread[0], spread[len(spread) // 2], spread[-1]})
    room = MAX_PIECES // len(chosen)
    kept = {position for anchor in chosen for position in _passage(text, pieces, anchor, room)}
    return [pieces[position] for position in sorted(kept)]


def _passage(text: str, pieces: Sequence[Piece], anchor: int, room: int) -> range:
    """The anchor's sentence, and the next unless that turns to a company, cut to `room` pieces."""

    def opens_sentence(position: int) -> bool:
        last, piece = pieces[position - 1], pieces[position]
        gap = text[last.end : piece.start]
        return "\n" in gap or (bool(gap) and text[last.end - 1] in ".!?…")

    before = range(anchor, max(-1, anchor - room // 2), -1)
    # In text that runs on without stops, what comes before a name is as likely to be about something else.
    start = next((position for position in before if position == 0 or opens_sentence(position)), max(0, anchor - 1))
    limit = min(len(pieces), start + room)
    ends = [position for position in range(anchor + 1, limit) if opens_sentence(position)] + [limit, limit]
    turns = any(piece.id == COMPANY for piece in pieces[ends[0] : ends[1]])
    return range(start, ends[0] if turns else ends[1])
