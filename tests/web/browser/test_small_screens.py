import pytest
from playwright.sync_api import expect

from tests.web.browser.support import RECALL_DAY, visit

pytestmark = pytest.mark.slow

OVERLAPS = """() => {
  const boxOf = (element) => {
    if (!element.matches("td, th")) return element.getBoundingClientRect();
    const range = document.createRange();
    range.selectNodeContents(element);
    return range.getBoundingClientRect();
  };
  const found = [...document.querySelectorAll("nav a, button, input, select, h2, dd, .board :is(td, .ticker, .tag)")];
  const boxes = found.filter((one) => !one.closest(".overlay, .divider")).map((one) => [one, boxOf(one)]);
  const cross = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1
    && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 1;
  const name = (one) => one.ariaLabel ?? one.textContent;
  return boxes.flatMap(([one, box], i) => [
    ...(box.right > innerWidth && !one.closest(".movers") ? [`${name(one)} is off the screen`] : []),
    ...boxes.slice(0, i).filter(([other, its]) => !other.contains(one) && cross(box, its))
      .map(([other]) => `${name(one)} overlaps ${name(other)}`),
  ]);
}"""


@pytest.mark.parametrize(
    ("path", "ready"),
    [
        ("/", ".news-item"),
        ("/board", ".spark"),
        ("/desk", ".rule"),
        (f"{RECALL_DAY}&term=brake", ".key .price-mark"),
        ("/alerts?company=F", ".alert"),
        ("/compare?companies=F,AAPL", "canvas"),
        ("/try", ".empty"),
    ],
)
def test_nothing_overlaps_or_leaves_the_screen(page, filled, path, ready):
    visit(page, filled, path)
    expect(page.locator(ready).first).to_be_attached()
    expect(page.locator("[aria-busy=true]")).to_have_count(0)
    for width in (768, 360, 320):
        page.set_viewport_size({"width": width, "height": 700})
        assert page.evaluate(OVERLAPS) == [], width
        assert page.evaluate("document.documentElement.scrollWidth") <= width
