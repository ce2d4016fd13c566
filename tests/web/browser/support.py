from urllib.parse import parse_qsl, urlsplit

from playwright.sync_api import expect

from stand_ins.market import post

RECALL_DAY = "/company/F?since=2026-02-02&until=2026-02-02"
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}


def visit(page, client, path="/"):
    return page.goto(str(client.base_url).rstrip("/") + path)


def params(page):
    return dict(parse_qsl(urlsplit(page.evaluate("location.href")).query))


def firm(score, company, hour=0.0, posts=3):
    """Enough posts for a company not to be thin."""
    return [post(score, hour, [company]) for _ in range(posts)]


def tickers(page):
    return page.locator(".board tbody .ticker")


def headlines(page):
    return page.locator(".news-item .headline")


def panel(page, name):
    return page.get_by_role("region", name=name, exact=True)


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def posts(page):
    return panel(page, "Posts").locator(".post")


def chart(page):
    return page.locator(".plot:not(.outdated)")


def expect_period(page, since, until):
    expect(page.get_by_label("From", exact=True)).to_have_value(since)
    expect(page.get_by_label("To", exact=True)).to_have_value(until)


def hold_pointer_on(page, locator):
    """A pressed button holds a list for as long as a slow test needs. `let_go` ends that without a click."""
    locator.hover()
    page.mouse.down()


def let_go(page):
    page.evaluate("addEventListener('dragstart', (event) => event.preventDefault())")
    page.mouse.move(0, 0)
    page.mouse.up()
    page.evaluate("getSelection().empty()")
