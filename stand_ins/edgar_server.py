"""A stand-in for EDGAR's list of the latest filings, on a loopback port.

    with EdgarServer() as edgar:
        environment = edgar.environment       # the address and a contact, as TICKERSTORM_* variables
        edgar.file("Apple Inc.", 320193, ["2.02", "9.01"])

`python -m stand_ins.edgar_server [PORT]` serves made-up filings until it is interrupted.
"""

import contextlib
import itertools
import sys
import time
from datetime import datetime, timedelta, timezone
from urllib.parse import parse_qsl, urlsplit
from xml.sax.saxutils import escape

from stand_ins.http_server import Handler, HttpServer

CONTACT = "Test Suite tests@example.com"
SUBJECTS = {"2.02": "Results of Operations and Financial Condition", "9.01": "Financial Statements and Exhibits"}


class EdgarServer(HttpServer):
    def __init__(self, port=0):
        super().__init__(_Handler, port)
        self.entries = []
        """The form and the XML of each, newest first."""
        self.page_size = 100
        self.requests = []
        """The time, the `start` and the User-Agent of each."""
        self.answers = {}
        """For a `start`, the status, body and headers to answer with instead."""
        self._numbers = itertools.count(1)

    @property
    def environment(self):
        settings = {"EDGAR_URL": self.url, "CONTACT": CONTACT, "FEED_INTERVAL_S": "0.2"}
        return {f"TICKERSTORM_{name}": value for name, value in settings.items()}

    def file(self, company, cik, items=("8.01",), form="8-K", at=None, accession=None):
        """Lists a filing, and gives its accession number."""
        accession = accession or f"{cik:010}-26-{next(self._numbers):06}"
        accepted = datetime.fromtimestamp(int(at or time.time()), timezone(timedelta(hours=-5)))
        summary = f" <b>Filed:</b> {accepted.date()} <b>AccNo:</b> {accession} <b>Size:</b> 1 KB\n"
        summary += "".join(f"<br>Item {item}: {SUBJECTS.get(item, 'A made-up subject')}\n" for item in items)
        entry = (
            f"<entry><title>{form} - {escape(company)} ({cik:010}) (Filer)</title>"
            f'<link rel="alternate" type="text/html" href="{self.url}/Archives/{accession}-index.htm"/>'
            f'<summary type="html">{escape(summary)}</summary><updated>{accepted.isoformat()}</updated>'
            f"<id>urn:tag:sec.gov,2008:accession-number={accession}</id></entry>"
        )
        self.entries.insert(0, (form, entry))
        return accession


class _Handler(Handler):
    def do_GET(self):
        edgar, url = self.server, urlsplit(self.path)
        query = dict(parse_qsl(url.query))
        start, agent = int(query.get("start", 0)), self.headers["User-Agent"]
        edgar.requests.append((time.monotonic(), start, agent))
        listed = [entry for form, entry in edgar.entries if form.startswith(query.get("type", ""))]
        page = listed[start : start + min(int(query.get("count", 40)), edgar.page_size)]
        if start in edgar.answers:
            self.answer(*edgar.answers[start])
        elif (url.path, query.get("action"), query.get("output")) != ("/cgi-bin/browse-edgar", "getcurrent", "atom"):
            self.answer(404, None)
        elif "@" not in agent or (start and not page):
            self.answer(503 if "@" in agent else 403, b"<html>Unavailable</html>", {"Content-Type": "text/html"})
        else:
            feed = '<?xml version="1.0" encoding="ISO-8859-1" ?><feed xmlns="http://www.w3.org/2005/Atom">'
            feed += f"<title>Latest Filings - {time.ctime()}</title>{''.join(page)}</feed>"
            self.answer(200, feed.encode("latin-1"), {"Content-Type": "application/atom+xml"})


if __name__ == "__main__":
    with EdgarServer(int(sys.argv[1]) if sys.argv[1:] else 0) as server, contextlib.suppress(KeyboardInterrupt):
        print(f"export TICKERSTORM_EDGAR_URL={server.url} TICKERSTORM_CONTACT='{CONTACT}'", flush=True)
        for items in itertools.cycle([["2.02", "9.01"], ["5.02"]]):
            server.file("Apple Inc. (made-up filing)", 320193, items)
            time.sleep(30)
