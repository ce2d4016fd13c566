import re
import signal
import socket
import subprocess
import sys
import threading

import httpx
import pytest

from tests.support import TICKERSTORM, eventually
from tests.web.support import service, stream
from tickerstorm.settings import Settings
from tickerstorm.web import server


@pytest.fixture
def busy_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        yield taken.getsockname()[1]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_serve_prints_its_real_address_and_stops_cleanly_with_a_stream_open(stop):
    with subprocess.Popen([*TICKERSTORM, "serve", "--port", "0"], stderr=subprocess.PIPE, text=True) as process:
        try:
            address = re.search(r"http://\S+", process.stderr.readline())[0]
            with httpx.Client(base_url=address, timeout=60, trust_env=False) as client, stream(client) as events:
                events.until("ready")
                process.send_signal(stop)
                assert process.wait(30) == 0
            assert process.stderr.read() == ""
        finally:
            process.kill()


def test_leaving_the_context_ends_open_streams_and_frees_the_port(open_market):
    with httpx.Client(timeout=60, trust_env=False) as visitor:
        with service(open_market().settings) as client:
            answer = visitor.send(visitor.build_request("GET", client.base_url.join("/api/stream")), stream=True)
        eventually(lambda: "web" not in [thread.name for thread in threading.enumerate()])
        answer.close()
        with pytest.raises(httpx.ConnectError):
            visitor.get(client.base_url)


def test_a_run_with_no_visitor_never_loads_the_web_framework(tmp_path):
    program = f"""
import sys
from tickerstorm.settings import Settings
from tickerstorm.store import open_store
from tickerstorm.web.server import serving
settings = Settings(port=0, store="sqlite:///{tmp_path}/store.db")
with serving(settings, open_store(settings)):
    pass
sys.exit("fastapi" in sys.modules)"""
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


def test_serve_fails_on_a_busy_port_in_one_sentence(cli, busy_port):
    result = cli("serve", "--port", busy_port)
    assert result.exit_code == 1
    assert re.fullmatch(f"Error: Port {busy_port} is in use: [^.]*\\.\n", result.stderr)


def test_beside_a_run_a_busy_default_port_is_swapped_for_a_free_one(open_market, busy_port, monkeypatch):
    monkeypatch.setattr(server, "Settings", lambda: Settings(port=busy_port))
    with service(open_market().settings, port=busy_port) as client:
        assert client.base_url.port != busy_port
        assert client.get("/healthz").status_code == 200


def test_it_refuses_to_start_off_loopback_without_a_token(cli):
    result = cli("serve", "--host", "0.0.0.0", "--port", 0)
    assert result.exit_code == 1
    assert "TICKERSTORM_SERVE_TOKEN" in result.stderr


def test_with_a_token_all_data_needs_it_and_a_rotation_takes_hold_at_once(open_market, tmp_path):
    (tmp_path / "token").write_text("first\n")
    with service(open_market().settings, serve_token_file=str(tmp_path / "token")) as client:
        paths = [path.replace("{company}", "F") for path in client.get("/openapi.json").json()["paths"]]
        assert [path for path in paths if client.get(path).status_code != 401] == ["/healthz"]

        def status(token):
            headers = {"Authorization": f"Bearer {token}", "Host": "scores.example"}
            return client.get("/api/board", headers=headers).status_code

        assert (status("first"), status("second")) == (200, 401)
        (tmp_path / "token").write_text("second")
        assert (status("first"), status("second")) == (401, 200)
        (tmp_path / "token").unlink()
        assert status("second") == 503


def test_the_pages_of_other_sites_get_nothing(open_market):
    with service(open_market().settings) as client:
        own = f"localhost:{client.base_url.port}"
        for headers, status in (
            ({"Host": own, "Origin": f"http://{own}"}, 200),
            ({"Host": "[::1]:8000"}, 200),
            ({"Host": "rebound.example"}, 403),
            ({"Host": "127.0.0.1.rebound.example"}, 403),
            ({"Origin": "https://other.example"}, 403),
            ({"Origin": "null"}, 403),
            ({"Sec-Fetch-Site": "same-site"}, 403),
        ):
            answer = client.get("/api/board", headers=headers)
            assert answer.status_code == status, headers
            assert "access-control-allow-origin" not in answer.headers
        policy = client.get("/").headers["content-security-policy"]
        assert "default-src 'none'" in policy
        assert "unsafe" not in policy
