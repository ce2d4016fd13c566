import html
import json
import re
from datetime import timedelta
from urllib.parse import parse_qs

import pytest
import requests

from stand_ins.mail_server import MailServer
from stand_ins.market import headline
from tests.delivery.support import fire, this_hour
from tests.support import eventually
from tickerstorm.delivery.message import Item, Message

LINK = "https://wire.example/a_b?c=1&d=2"
MARKUP = "Apple warns <b>hard</b> & <!channel> @everyone [here](https://made-up.example) *now* :smile:"


def test_a_message_has_the_company_the_sign_the_headline_and_the_link(market, phone, delivering):
    item = headline(f"{MARKUP}\nA summary", -2, this_hour(), event="guidance", outlet="Wire", url=LINK)
    with delivering(market.store):
        market.feed([item])
    (sent,) = phone.messages
    assert sent["title"] == "▼ Apple (AAPL): negative, guidance"
    assert sent["message"] == f"{MARKUP} (Wire)\n{LINK}" and "attach" not in sent


def test_a_burst_is_one_message_with_the_weightiest_first(store, phone, delivering):
    phone.status = 503
    with delivering(store):
        for n in range(30):
            fire(store, str(n), company=f"C{n}", impact=n / 100, age=timedelta(hours=1))
    phone.status = 200
    with delivering(store):
        eventually(lambda: phone.messages)
    (sent,) = phone.messages
    assert sent["title"].startswith("30 alerts: C29, C28,") and sent["message"].count("Seen on") == 30


@pytest.mark.parametrize("room", [60, 160, 1000, 4000])
def test_a_message_fits_its_service_and_accounts_for_what_it_leaves_out(room):
    items = [Item(f"C{n}", (f"Héadline & {n}",), LINK) for n in range(200)]
    body = Message("title", items).body(room)
    assert len(html.escape(body).encode()) <= room and body.startswith("Héadline & 0")
    if room > 100:
        assert LINK in body and body.count("Héadline") + int(re.search(r"And (\d+) more", body)[1]) == 200


def test_a_failure_is_reported_with_nothing_of_the_address(store, phone, delivering, caplog, monkeypatch):
    caplog.set_level(1)
    phone.answers = [(500, {})]
    monkeypatch.setenv("TICKERSTORM_NOTIFY_URL", f"{phone.address} tgram://secret-token secret-word")
    with delivering(store):
        fire(store)
    assert len(phone.messages) == 1 and "Delivery to ntfy fails: it answered 500." in caplog.text
    assert "Delivery to tgram fails: Apprise cannot use its address" in caplog.text
    assert "secret" not in caplog.text + json.dumps(store.notes("delivery")) and "127.0.0.1" not in caplog.text


def test_an_e_mail_is_plain_text(market, delivering, monkeypatch):
    with MailServer() as mail:
        monkeypatch.setenv("TICKERSTORM_NOTIFY_URL", mail.address)
        with delivering(market.store):
            market.feed([headline(MARKUP, -2, this_hour(), url=LINK)])
    (sent,) = mail.messages
    assert sent["Subject"] == "▼ Apple (AAPL): negative" and sent.get_content_type() == "text/plain"
    assert MARKUP in sent.get_content() and LINK in sent.get_content()


@pytest.fixture
def request_to(market, delivering, monkeypatch):
    """The body that a service with a fixed host would get. Nothing is sent."""
    bodies = []

    def take(adapter, request, **_):
        bodies.append(request.body)
        response = requests.Response()
        response.status_code, response._content, response.request = 200, b"ok", request
        return response

    def body_for(address):
        monkeypatch.setattr(requests.adapters.HTTPAdapter, "send", take)
        monkeypatch.setenv("TICKERSTORM_NOTIFY_URL", address)
        with delivering(market.store):
            market.feed([headline(MARKUP, -2, this_hour(), url=LINK)])
        (body,) = bodies
        return body

    return body_for


def test_telegram_gets_no_tag_or_mention_from_a_headline(request_to):
    sent = json.loads(request_to("tgram://123456789:made-up/42"))
    assert sent["parse_mode"] == "HTML" and re.findall("<[^>]*>", sent["text"]) == ["<b>", "</b>"]
    shown = html.unescape(sent["text"])
    assert MARKUP in shown.replace("\N{ZERO WIDTH SPACE}", "") and "@everyone" not in shown and f"\n{LINK}" in shown


def test_pushover_gets_the_headline_as_plain_text(request_to):
    sent = parse_qs(request_to(f"pover://{'u' * 30}@{'t' * 30}"))
    assert sent["message"][0].startswith(MARKUP) and "html" not in sent


@pytest.mark.parametrize("address", [f"discord://{'1' * 18}/{'t' * 60}", "slack://T1JJ3T3L2/A1BRTD4JD/made0up0token"])
def test_a_chat_service_gets_no_markup_from_a_headline(request_to, address):
    sent = json.dumps(json.loads(request_to(address)), ensure_ascii=False)
    assert "Apple warns" in sent and LINK in html.unescape(sent)
    assert not [markup for markup in ("<!channel>", "@everyone", "[here]", "*now*") if markup in sent]


def test_one_command_tests_every_receiver_and_names_the_one_that_fails(cli, phone, hook):
    assert cli("notify").exit_code == 0
    assert "test" in phone.messages[0]["message"] and hook.messages[0]["alert"]["rule"] == "test"
    hook.status = 404
    result = cli("notify")
    assert result.exit_code == 1 and "Sent to ntfy" in result.stderr
    assert "Not sent to webhook: it answered 404" in result.stderr and "secret" not in result.output


def test_an_address_with_several_recipients_is_refused_with_the_cure(cli, phone, monkeypatch):
    monkeypatch.setenv("TICKERSTORM_NOTIFY_URL", phone.address.replace("?", "/another?"))
    assert "write one address for each" in cli("notify").stderr and phone.tries == []


def test_a_test_with_no_address_says_what_to_set(cli):
    assert "set TICKERSTORM_NOTIFY_URL" in cli("notify").stderr
