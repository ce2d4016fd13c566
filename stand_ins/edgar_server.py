"""A stand-in for EDGAR's lists of the latest filings and their documents, on a loopback port.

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
        """The time, the `start` and the User-Agent of each request for the list of 8-Ks."""
        self.asked = []
        """The time and path of every request."""
        self.documents = {}
        """For a path, its bytes or an HTTP status."""
        self.answers = {}
        """For a `start` in any list, the status, body and headers to answer with instead."""
        self._numbers = itertools.count(1)

    @property
    def environment(self):
        settings = {"EDGAR_URL": self.url, "CONTACT": CONTACT, "FEED_INTERVAL_S": "0.2"}
        return {f"TICKERSTORM_{name}": value for name, value in settings.items()}

    def file(self, company, cik, items=("8.01",), form="8-K", at=None, accession=None, role="Filer", **documents):
        """Lists a filing, and gives its accession number. `release` is the HTML of its EX-99.1, `main` of the form."""
        accession = accession or f"{cik:010}-26-{next(self._numbers):06}"
        accepted = datetime.fromtimestamp(int(at or time.time()), timezone(timedelta(hours=-5)))
        summary = f" <b>Filed:</b> {accepted.date()} <b>AccNo:</b> {accession} <b>Size:</b> 1 KB\n"
        summary += "".join(f"<br>Item {item}: {SUBJECTS.get(item, 'A made-up subject')}\n" for item in items)
        entry = (
            f"<entry><title>{form} - {escape(company)} ({cik:010}) ({role})</title>"
            f'<link rel="alternate" type="text/html" href="{self.url}/Archives/{accession}-index.htm"/>'
            f'<summary type="html">{escape(summary)}</summary><updated>{accepted.isoformat()}</updated>'
            f"<id>urn:tag:sec.gov,2008:accession-number={accession}</id></entry>"
        )
        self._add_documents(
            accession, {form: documents.get("main", "<p>Cover</p>"), "EX-99.1": documents.get("release")}
        )
        self.entries.insert(0, (form, entry))
        return accession

    def _add_documents(self, accession, documents):
        rows = "<tr><th>Seq</th><th>Description</th><th>Document</th><th>Type</th><th>Size</th></tr>"
        for number, (kind, markup) in enumerate(documents.items(), 1):
            if markup:
                path = f"/Archives/{accession}/document{number}.htm"
                wrapper = f"<DOCUMENT>\n<TYPE>{kind}\n<SEQUENCE>{number}\n<DESCRIPTION>A made-up document\n<TEXT>\n"
                self.documents[path] = f"{wrapper}<html><title>Document</title><body>{markup}</body></html>".encode()
                link = f'<a href="{"/ix?doc=" * (number == 1)}{path}">document{number}.htm</a>'
                rows += f"<tr><td>{number}</td><td>A document</td><td>{link}</td><td>{kind}</td><td>1</td></tr>"
        index = f'<html><table class="tableFile" summary="Document Format Files">{rows}</table></html>'
        self.documents[f"/Archives/{accession}-index.htm"] = index.encode()


class _Handler(Handler):
    def do_GET(self):
        edgar, url = self.server, urlsplit(self.path)
        query = dict(parse_qsl(url.query))
        start, agent = int(query.get("start", 0)), self.headers["User-Agent"]
        edgar.asked.append((time.monotonic(), self.path))
        if query.get("type") == "8-K":
            edgar.requests.append((time.monotonic(), start, agent))
        listed = [entry for form, entry in edgar.entries if form.startswith(query.get("type", ""))]
        page = listed[start : start + min(int(query.get("count", 40)), edgar.page_size)]
        if (document := edgar.documents.get(url.path)) and "@" in agent:
            self.answer(*((document, None) if isinstance(document, int) else (200, document)))
        elif start in edgar.answers:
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
