"""A stand-in for an ntfy server, or for a webhook's receiver, on a loopback port.

with PhoneServer() as phone:
    environment = {"TICKERSTORM_NOTIFY_URL": phone.address}     # or TICKERSTORM_WEBHOOK_URL: phone.webhook
    ...
    phone.messages[0]["title"], phone.messages[0]["message"]
"""

import json
import time

from stand_ins.http_server import Handler, HttpServer

SECRET = "secret-topic"


class PhoneServer(HttpServer):
    def __init__(self, port=0):
        super().__init__(_Handler, port)
        self.address = f"ntfy://127.0.0.1:{self.server_port}/{SECRET}?mode=private"
        self.webhook = f"{self.url}/{SECRET}"
        self.messages = []
        """The JSON of each request that it took."""
        self.tries = []
        """When each request came, by `time.monotonic`."""
        self.answers = []
        """A status and headers for each of the next requests. After those it answers `status`."""
        self.status = 200
        self.delay_s = 0.0


class _Handler(Handler):
    def do_POST(self):
        server, body = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with server.lock:
            server.tries.append(time.monotonic())
            status, headers = server.answers.pop(0) if server.answers else (server.status, {})
            # As Discord does.
            status = 400 if len(body.get("content", "").encode("utf-16-le")) > 2 * 2000 else status
            server.messages += [body] * (status == 200)
        server.stopping.wait(server.delay_s)
        self.answer(status, {}, headers)
