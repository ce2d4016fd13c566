"""A stand-in for X's filtered stream and its rules, on a loopback port.

    with XServer() as x:
        environment = x.environment           # the address and the token, as TICKERSTORM_* variables
        x.post("$AAPL beats estimates")       # delivered once a client is connected, if one of its rules matches

`python -m stand_ins.x_server [PORT]` serves made-up posts until it is interrupted.
"""

import contextlib
import itertools
import json
import queue
import re
import select
import sys
import time
from datetime import UTC, datetime
from html import escape
from urllib.parse import parse_qs, urlsplit

from stand_ins.http_server import Handler, HttpServer

TOKEN = "made-up-token"
RULES = "/2/tweets/search/stream/rules"
STREAM = "/2/tweets/search/stream"

PROBLEMS = {
    "bad-token": (401, {"title": "Unauthorized", "type": "about:blank", "status": 401, "detail": "Unauthorized"}),
    "no-credit": (402, {"title": "CreditsDepleted", "detail": "No credits are left."}),
    "not-enrolled": (403, {"title": "Client Forbidden", "reason": "client-not-enrolled"}),
    "no-rules": (409, {"title": "ConnectionException", "connection_issue": "RuleConfigurationIssue"}),
    "rate-limit": (429, {"title": "Too Many Requests", "status": 429}),
    "usage-cap": (429, {"title": "UsageCapExceeded", "period": "Monthly", "scope": "Product"}),
    "second-connection": (429, {"title": "ConnectionException", "connection_issue": "TooManyConnections"}),
    "unavailable": (503, {"title": "Service Unavailable", "status": 503}),
}

_CLOSE, _BREAK = object(), object()
_ids = itertools.count(time.time_ns())


def x_line(text, id=None, author=None, followers=300, at=None, lang="en", **fields):
    """A post as the stream carries it."""
    id, author = str(id or next(_ids)), author or str(next(_ids))
    created_at = f"{datetime.fromtimestamp(at or time.time(), UTC):%Y-%m-%dT%H:%M:%S}.000Z"
    data = {"id": id, "text": escape(text, quote=False), "author_id": author, "created_at": created_at, "lang": lang}
    data |= {"edit_history_tweet_ids": [id], "public_metrics": {"retweet_count": 0}} | fields
    user = {"id": author, "username": f"user{author}", "public_metrics": {"followers_count": followers}}
    return {"data": data, "includes": {"users": [user]}}


class XServer(HttpServer):
    """Unlike X, it keeps what is sent while no client is connected, so that a test need not wait for one."""

    def __init__(self, port=0, keep_alive_s=0.2):
        super().__init__(_Handler, port)
        self.token = TOKEN
        self.keep_alive_s = keep_alive_s
        """None for a stream that stalls."""
        self.rules = {}
        self.rule_changes = 0
        self.rule_changes_left = 100
        """X's allowance for 15 minutes, which a test renews by hand."""
        self.connects = []
        """The query of each request for the stream, whether or not it was granted."""
        self.connected = False
        self.delivered = 0
        self.refuse_stream, self.refuse_rules = [], []
        """Names from `PROBLEMS`, one for each coming request. `hang-up` grants a stream and closes it."""
        self.error_headers = {}
        self.invalid_term = None
        self.outbox = queue.Queue()

    @property
    def environment(self):
        return {"TICKERSTORM_X_URL": self.url, "TICKERSTORM_X_TOKEN": self.token}

    def post(self, text, **fields):
        """Queues a post, which is left out if no rule matches it when its turn comes. Gives its id."""
        line = x_line(text, **fields)
        self.outbox.put(line)
        return line["data"]["id"]

    def send(self, line):
        """Queues a line, as bytes or as JSON, to be sent whatever the rules are."""
        self.outbox.put((line if isinstance(line, bytes) else json.dumps(line).encode()).rstrip(b"\r\n") + b"\r\n")

    def hang_up(self):
        self.outbox.put(_CLOSE)

    def break_off(self, part=b""):
        """Drops the connection in the middle of a line."""
        if part:
            self.outbox.put(part)
        self.outbox.put(_BREAK)

    def add_rule(self, value, tag=None):
        rule = {"id": str(next(_ids)), "value": value} | ({"tag": tag} if tag else {})
        self.rules[rule["id"]] = rule
        return rule

    def matching(self, data):
        return [
            {key: rule[key] for key in ("id", "tag") if key in rule}
            for rule in list(self.rules.values())
            if matches(rule["value"], data["text"], data["lang"])
        ]


def matches(rule, text, lang):
    """X's rule language, as far as terms, phrases, `lang:`, `-is:`, OR and brackets."""
    tokens = re.findall(r'"[^"]*"|[()]|[^\s()]+', rule)

    def either():
        results = [True]
        while tokens and (token := tokens.pop(0)) != ")":
            if token == "OR":
                results.append(True)
            else:
                results[-1] &= either() if token == "(" else term(token)
        return any(results)

    def term(token):
        if token.startswith("lang:"):
            return token == f"lang:{lang}"
        pattern = r"(?<!\w)" + re.escape(token.strip('"')) + r"(?!\w)"
        return token.startswith("-is:") or bool(re.search(pattern, text, re.IGNORECASE))

    return either()


class _Handler(Handler):
    def do_GET(self):
        x, url = self.server, urlsplit(self.path)
        if url.path == STREAM:
            x.connects.append(parse_qs(url.query))
            self._stream()
        elif url.path != RULES:
            self.answer(404, {"title": "Not Found"})
        elif not self._refused(x.refuse_rules):
            rules = list(x.rules.values())
            self.answer(200, ({"data": rules} if rules else {}) | {"meta": {"result_count": len(rules)}})

    def do_POST(self):
        x = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self._refused(x.refuse_rules, None if x.rule_changes_left else "rate-limit"):
            return
        x.rule_changes += 1
        x.rule_changes_left -= 1
        for rule_id in body.get("delete", {}).get("ids", ()):
            del x.rules[rule_id]
        valid, errors = [], []
        for rule in body.get("add", ()):
            value = rule["value"]
            if any(value == other["value"] for other in x.rules.values()):
                errors.append({"title": "DuplicateRule", "value": value})
            elif len(value) > 1024 or (x.invalid_term and x.invalid_term in value):
                errors.append({"title": "UnprocessableEntity", "value": value, "details": ["The rule is not valid."]})
            elif len(x.rules) >= 1000:
                errors.append({"title": "RulesCapExceeded", "value": value})
            else:
                valid.append(rule)
        # One invalid rule keeps the valid ones of its request from being made.
        withheld = "dry_run=true" in self.path.lower() or any("details" in error for error in errors)
        added = [] if withheld else [x.add_rule(rule["value"], rule.get("tag")) for rule in valid]
        parts = {"data": added, "errors": errors, "meta": {"summary": {"created": len(added)}}}
        self.answer(201 if added else 200, {name: part for name, part in parts.items() if part})

    def _refused(self, planned, otherwise=None):
        if self.headers["Authorization"] != f"Bearer {self.server.token}":
            problem = "bad-token"
        else:
            problem = planned.pop(0) if planned else otherwise
        if problem == "hang-up":
            self.answer(200, None)
        elif problem:
            self.answer(*PROBLEMS[problem], self.server.error_headers)
        return problem

    def _stream(self):
        x = self.server
        if self._refused(x.refuse_stream, None if x.rules else "no-rules"):
            return
        # The last client's thread may not have noticed yet that it left.
        if not x.lock.acquire(timeout=1):
            self.answer(*PROBLEMS["second-connection"])
            return
        self.close_connection = x.connected = True
        try:
            self.send_response(200)
            self.send_header("Transfer-Encoding", "chunked")
            self.end_headers()
            with contextlib.suppress(OSError):
                self._deliver()
        finally:
            x.connected = False
            x.lock.release()

    def _deliver(self):
        x, last = self.server, time.monotonic()
        while not x.stopping.is_set() and not select.select([self.connection], [], [], 0.02 * x.outbox.empty())[0]:
            if not x.outbox.empty():
                item = x.outbox.get()
            elif x.keep_alive_s and time.monotonic() - last >= x.keep_alive_s:
                item = b"\r\n"
            else:
                continue
            if item is _BREAK:
                return
            if item is _CLOSE:
                self.wfile.write(b"0\r\n\r\n")
                return
            if isinstance(item, dict):
                if not (rules := x.matching(item["data"])):
                    continue
                item = json.dumps(item | {"matching_rules": rules}).encode() + b"\r\n"
            self.wfile.write(b"%x\r\n%s\r\n" % (len(item), item))
            x.delivered += item != b"\r\n"
            last = time.monotonic()


if __name__ == "__main__":
    with XServer(int(sys.argv[1]) if sys.argv[1:] else 0, 20) as server, contextlib.suppress(KeyboardInterrupt):
        print("export", *(f"{name}={value}" for name, value in server.environment.items()), flush=True)
        for number, text in enumerate(itertools.cycle(["$AAPL beats estimates", "$TSLA misses badly"])):
            if server.connected:
                server.post(f"{text} (made-up post {number})", author=str(number))
            time.sleep(0.5)
