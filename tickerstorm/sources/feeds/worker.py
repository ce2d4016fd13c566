"""The program that `ParserProcesses` starts. It answers each line of its input with a parsed feed or page."""

import faulthandler
import signal
import sys
import warnings

import msgspec

from tickerstorm.sources.feeds.entries import Unreadable
from tickerstorm.sources.feeds.markup import read_page
from tickerstorm.sources.feeds.syndication import parse


def serve(timeout_s: float) -> None:
    # Ctrl-C is for the parent, whose exit closes this process's input.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    warnings.simplefilter("ignore")
    for line in sys.stdin.buffer:
        # This timer needs no interpreter lock, and ends the process even if its parent was killed meanwhile.
        faulthandler.dump_traceback_later(timeout_s, exit=True)
        try:
            is_page, body, content_type = msgspec.json.decode(line, type=tuple[bool, bytes, str])
            answer = msgspec.json.encode(read_page(body) if is_page else parse(body, content_type))
        except Exception as error:
            answer = msgspec.json.encode(Unreadable(f"it cannot be parsed ({type(error).__name__})"))
        faulthandler.cancel_dump_traceback_later()
        sys.stdout.buffer.write(answer + b"\n")
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    serve(float(sys.argv[1]))
