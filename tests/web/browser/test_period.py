import re

import pytest
from playwright.sync_api import expect

from tests.web.browser.support import RECALL_DAY, button, chart, expect_period, params, posts, visit

pytestmark = pytest.mark.slow

COLOURED_COLUMNS = """(canvas) => {
  const { data, width } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  const columns = new Set();
  const red = (i) => data[i + 3] > 200 && data[i] > data[i + 1] + 60;
  for (let i = 0; i < data.length; i += 4) if (red(i)) columns.add((i / 4) % width);
  return columns.size / width;
}"""
"""The share of a chart's width in which something red is drawn."""


def test_the_period_is_stated_typed_and_stepped_and_back_and_forward_restore_it(page, filled):
    visit(page, filled, "/company/F?since=7d")
    expect_period(page, "2026-02-23 13:00", "2026-03-02 13:00")
    expect(button(page, "7d")).to_have_attribute("aria-pressed", "true")

    page.get_by_label("From", exact=True).fill("2026-02-30")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Cannot read “2026-02-30”")).to_be_visible()
    page.get_by_label("From", exact=True).fill("2026-02-02 15:00")
    page.get_by_label("To", exact=True).fill("2026-02-02 16:00")
    page.keyboard.press("Enter")
    expect(chart(page)).to_have_attribute("aria-label", re.compile(": 12 mentions"))
    button(page, "Zoom out").press("Enter")
    button(page, "Earlier").press("Enter")
    expect_period(page, "2026-02-02 13:30", "2026-02-02 15:30")

    page.go_back()
    expect_period(page, "2026-02-02 14:30", "2026-02-02 16:30")
    page.go_back()
    page.go_back()
    expect(button(page, "7d")).to_have_attribute("aria-pressed", "true")
    expect(posts(page)).to_have_count(5)
    page.go_forward()
    expect_period(page, "2026-02-02 15:00", "2026-02-02 16:00")


def test_a_finger_zooms_and_the_csv_holds_the_new_period(open_page, filled):
    page = open_page(has_touch=True)
    visit(page, filled, "/company/F?since=2026-02-02T12:00Z&until=2026-02-02T18:00Z")
    expect(chart(page)).to_have_attribute("aria-label", re.compile("price"))
    box = chart(page).locator(".u-over").bounding_box()
    touch = page.context.new_cdp_session(page)
    for kind, shares in (("Start", [0.5]), ("Move", [0.6]), ("Move", [0.75]), ("End", [])):
        points = [{"x": box["x"] + share * box["width"], "y": box["y"] + 50} for share in shares]
        touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
    expect_period(page, "2026-02-02 15:00", "2026-02-02 16:30")
    with page.expect_download() as saved:
        button(page, "CSV").click()
    starts = [line.split(",")[1] for line in saved.value.path().read_text().splitlines()[1:]]
    assert starts == [f"2026-02-02T15:{minute}:00Z" for minute in range(10, 22)]


def test_a_chart_of_one_bar_draws_the_score_from_that_bar_to_the_edge(page, filled):
    page.route("**/api/retention", lambda route: route.fulfill(json=dict.fromkeys(("minute", "hour"), "2026-03-01")))
    visit(page, filled, "/company/F?since=2026-02-02T01:26:46Z&until=2026-02-02T21:54:27Z")
    expect(chart(page)).to_have_attribute("aria-label", re.compile("price and volume: 18 mentions"))
    expect(page.locator(".key")).to_contain_text("Steps of a day: finer ones are no longer kept")
    assert chart(page).locator("canvas").evaluate(COLOURED_COLUMNS) == pytest.approx(0.46, abs=0.05)
    chart(page).press("Home")
    expect(page.locator(".readout")).to_contain_text(re.compile("2026-02-02score −.*close 11.00"))


def test_times_can_be_local_and_the_address_stays_in_utc(open_page, filled):
    page = open_page(timezone_id="Asia/Kolkata")
    visit(page, filled, f"{RECALL_DAY}&order=newest")
    page.get_by_label("Time zone").select_option(index=2)
    expect(posts(page).first.locator("time")).to_have_text("2026-02-02 20:51")
    page.get_by_label("From", exact=True).fill("2026-02-02 20:50")
    page.keyboard.press("Enter")
    expect(posts(page)).to_have_count(2)
    assert params(page)["since"] == "2026-02-02T15:20:00Z"


def test_no_score_is_drawn_through_weeks_without_a_post(page, filled):
    visit(page, filled, "/company/F?since=2026-02-01&until=2026-02-28")
    expect(chart(page)).to_have_attribute("aria-label", re.compile(": 18 mentions"))
    assert 0 < chart(page).locator("canvas").evaluate(COLOURED_COLUMNS) < 0.1
