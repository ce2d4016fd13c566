"""A stand-in for Yahoo Finance's chart service, and a session that sends all of yfinance's requests to it."""

from datetime import UTC, datetime, time
from urllib.parse import urlsplit

import requests

from stand_ins.http_server import Handler, HttpServer

_OPENS = time(14, 30, tzinfo=UTC)


class YahooServer(HttpServer):
    """`closes` has each symbol's closes by date."""

    def __init__(self, closes):
        super().__init__(_Charts)
        self.closes = closes
        self.asked = []
        self.status = 200

    def session(self):
        session = requests.Session()
        session.trust_env = False
        for scheme in ("http://", "https://"):
            session.mount(scheme, _Redirect(self.url))
        return session


class _Redirect(requests.adapters.HTTPAdapter):
    def __init__(self, url):
        super().__init__()
        self._url = url

    def send(self, request, **options):
        request.url = self._url + request.path_url
        return super().send(request, **options)


class _Charts(Handler):
    def do_GET(self):
        folder, _, symbol = urlsplit(self.path).path.rpartition("/")
        if symbol == "quote":
            return self.answer(200, {"quoteResponse": {"result": [], "error": None}})
        if folder != "/v8/finance/chart":
            return self.answer(200, "crumb")
        self.server.asked.append(symbol)
        if self.server.status != 200:
            return self.answer(self.server.status, None)
        if symbol not in self.server.closes:
            error = {"code": "Not Found", "description": "No data found, symbol may be delisted"}
            return self.answer(404, {"chart": {"result": None, "error": error}})
        return self.answer(200, {"chart": {"result": [_chart(symbol, self.server.closes[symbol])], "error": None}})


def _chart(symbol, closes):
    times = [int(datetime.combine(day, _OPENS).timestamp()) for day in closes]
    prices = list(closes.values())
    hours = {"timezone": "EST", "gmtoffset": -18_000, "start": times[-1], "end": times[-1] + 23_400}
    meta = {
        "symbol": symbol,
        "currency": "USD",
        "instrumentType": "EQUITY",
        "exchangeTimezoneName": "America/New_York",
        "regularMarketTime": hours["end"],
        "priceHint": 2,
        "currentTradingPeriod": dict.fromkeys(("pre", "regular", "post"), hours),
        "validRanges": ["1d", "5d", "1mo", "1y", "10y", "max"],
    }
    quote = dict.fromkeys(("open", "high", "low", "close"), prices) | {"volume": [1000] * len(prices)}
    return {"meta": meta, "timestamp": times, "indicators": {"quote": [quote], "adjclose": [{"adjclose": prices}]}}
