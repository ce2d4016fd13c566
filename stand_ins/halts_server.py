"""A stand-in for Nasdaq Trader's feed of trading halts, on a loopback port.

    with HaltsServer() as halts:
        environment = halts.environment       # the address, as a TICKERSTORM_* variable
        halt = halts.halt("AAPL", "T1")
        halts.resume(halt, code="T3")

`python -m stand_ins.halts_server [PORT]` serves made-up halts until it is interrupted.
"""

import contextlib
import sys
import time
from datetime import datetime
from xml.sax.saxutils import escape
from zoneinfo import ZoneInfo

from stand_ins.http_server import Handler, HttpServer


def _in_new_york(at):
    return datetime.fromtimestamp(at or time.time(), ZoneInfo("America/New_York"))


class HaltsServer(HttpServer):
    def __init__(self, port=0):
        super().__init__(_Handler, port)
        self.halts = []
        """The fields of each, newest first."""
        self.requests = 0
        self.answer = None
        """A status, body and headers to answer with instead."""

    @property
    def environment(self):
        return {"TICKERSTORM_HALTS_URL": self.url}

    def halt(self, symbol, code="T1", at=None, name=None):
        began = _in_new_york(at)
        fields = {"HaltDate": f"{began:%m/%d/%Y}", "HaltTime": f"{began:%H:%M:%S.%f}"[:-3], "IssueSymbol": symbol}
        fields |= {"IssueName": name or f"{symbol} Common Stock", "Market": "NASDAQ", "ReasonCode": code}
        self.halts.insert(0, fields | {"ResumptionDate": "", "ResumptionQuoteTime": "", "ResumptionTradeTime": ""})
        return self.halts[0]

    def resume(self, halt, at=None, code=None):
        """As at Nasdaq, the halt's own entry changes."""
        ends = _in_new_york(at)
        halt |= {"ResumptionDate": f"{ends:%m/%d/%Y}", "ResumptionTradeTime": f"{ends:%H:%M:%S}"}
        halt["ReasonCode"] = code or halt["ReasonCode"]


class _Handler(Handler):
    def do_GET(self):
        server = self.server
        server.requests += 1
        if server.answer or self.path != "/rss.aspx?feed=tradehalts":
            return self.answer(*(server.answer or (404, None)))
        feed = '\ufeff<?xml version="1.0" encoding="utf-8"?><rss version="2.0" xmlns:ndaq="urn:made-up"><channel>'
        feed += "<title>Made-up halts</title><ttl>1</ttl>"
        for halt in server.halts:
            fields = (f"<ndaq:{k}>{escape(v)}</ndaq:{k}>" if v else f"<ndaq:{k} />" for k, v in halt.items())
            feed += f"<item><title>{halt['IssueSymbol']}</title>{''.join(fields)}</item>"
        return self.answer(200, f"{feed}</channel></rss>".encode(), {"Content-Type": "text/xml; charset=utf-8"})


if __name__ == "__main__":
    with HaltsServer(int(sys.argv[1]) if sys.argv[1:] else 0) as halts, contextlib.suppress(KeyboardInterrupt):
        print(f"export TICKERSTORM_HALTS_URL={halts.url}", flush=True)
        while True:
            made_up = halts.halt("AAPL", name="Apple (made-up halt)")
            time.sleep(120)
            halts.resume(made_up, code="T3")
