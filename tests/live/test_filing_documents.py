"""What a filing's own documents say, and the forms beside the 8-K."""

import pytest

from tickerstorm.records import Post
from tickerstorm.sources.edgar.documents import told_by
from tickerstorm.sources.edgar.filings import Filing
from tickerstorm.sources.feeds.markup import read_page

APPLE, NVIDIA = 320193, 1045810
HEADLINE = "Acme Reports Fourth Quarter and Full Year Results"
OPENING = "Acme Inc. (NYSE: ACME) today announced that sales fell by a third."
RELEASE = f"<p>Exhibit 99.1</p><p><b>{HEADLINE}</b></p><p>AKRON, Ohio, Feb. 3, 2026 /PRNewswire/ -- {OPENING}</p>"


def told(markup, document="release"):
    notice = Post("1", "Acme filed a prospectus for an offering", None, network="edgar", event="filing", impact=0.05)
    return told_by(Filing(notice, document), read_page(markup.encode()))


@pytest.mark.parametrize(
    "markup",
    [
        RELEASE,
        "<DOCUMENT>\n<TYPE>EX-99.1\n<DESCRIPTION>Press release of the company\n<TEXT>\n<title>A long title here</title>"
        + RELEASE,
        "<table><tr><td>Acme Holdings, Inc.<br>100 Main Street, Suite 4<br>Akron, OH 44301</td><td>Media Contact:<br>"
        "Press Office (330) 555-0100<br>press@acme.example</td></tr></table><div>FOR IMMEDIATE RELEASE</div>"
        "<div>February 3, 2026</div><div>Acme Reports Fourth Quarter and<br>Full Year Results</div>"
        "<ul><li>Sales of $3 billion were lower than those of the year before.</li></ul>"
        f"<div><font>AKRON, Ohio &#8212; February 3, 2026 &#8212;</font> <font>{OPENING}</font></div>",
        f"EXHIBIT 99.1\n\n   Acme Reports Fourth Quarter\n   and Full Year Results\n\n{OPENING}\n\nMore follows.",
        f"<h1>Exhibit 99.1: {HEADLINE}</h1><p>AKRON--(BUSINESS WIRE)--{OPENING}</p>",
    ],
    ids=["wire", "wrapped", "letterhead", "plain-text", "label"],
)
def test_a_release_gives_its_headline_and_opening(markup):
    post = told(markup)
    assert (post.text, post.is_notice, post.impact) == (f"{HEADLINE}\n{OPENING}", False, None)


@pytest.mark.parametrize(
    "markup", ["", "<p>Exhibit 99.1</p><img src='slide1.jpg'>", "<p>Investor Day 2026</p><p>1</p>"]
)
def test_slides_leave_the_notice_as_it_is(markup):
    assert told(markup).is_notice


@pytest.mark.parametrize(
    ("cover", "offered", "impact"),
    [
        ("<p>5,000,000 Shares</p><p>Class A Common Stock</p><p>We will repay our notes due 2027.</p>", "shares", 0.6),
        ("<p>$500,000,000</p><p>4.5% Senior Notes due 2036</p><p>Our common stock is listed.</p>", "debt", 0.05),
        ("<p>1% Convertible Senior Notes due 2031</p>", "convertible notes", 0.35),
        ("<p>Common Stock</p><p>We have a sales agreement.</p>", "shares, to be sold over time at the market", 0.35),
    ],
)
def test_a_prospectus_says_what_is_offered(cover, offered, impact):
    post = told(cover, "prospectus")
    assert (post.text, post.impact) == (f"Acme filed a prospectus for an offering of {offered}", impact)


def test_each_form_is_read_and_a_decisive_item_stands_over_its_release(edgar, start_edgar):
    edgar.file("A", APPLE, ["2.02", "9.01"], release=RELEASE + "<p>x</p>" * 1_000_000)
    edgar.file("A", APPLE, ["1.03", "9.01"], release=RELEASE)
    edgar.file("A", APPLE, [], "6-K", release=RELEASE)
    edgar.file("A", APPLE, [], "6-K")
    edgar.file("A", APPLE, [], "424B5", main="<p>Common Stock</p>")
    stake = edgar.file("A", APPLE, [], "SCHEDULE 13D", role="Subject")
    edgar.file("Raider LP", NVIDIA, [], "SCHEDULE 13D", role="Filed by", accession=stake)
    posts = sorted(start_edgar().read(6), key=lambda post: post.id)
    assert [(post.text.partition("\n")[0], post.event, post.impact) for post in posts] == [
        (HEADLINE, None, None),
        (HEADLINE, None, 1),
        (HEADLINE, None, None),
        ("A filed a 6-K", "filing", 0.05),
        ("A filed a prospectus for an offering of shares (424B5)", "financing", 0.6),
        ("Raider LP reports a stake of over 5% in A (Schedule 13D)", "ownership", 0.6),
    ]
    assert {post.companies for post in posts} == {(f"CIK:{APPLE}",)}


def test_the_watchlist_goes_first_and_an_unknown_filers_documents_are_left_alone(edgar, start_edgar):
    unknown = edgar.file("Unlisted", 1, ["2.02"], release=RELEASE)
    edgar.file("Apple", APPLE, ["2.02"], release=RELEASE)
    watched = edgar.file("Nvidia", NVIDIA, ["2.02"], release=RELEASE)
    edgar.file("Apple", APPLE, ["2.02"], release=RELEASE)
    start_edgar(watch="NVDA").read(4)
    documents = [path for _, path in edgar.asked if "Archives" in path]
    assert watched in documents[0] and len(documents) == 6 and unknown not in "".join(documents)


@pytest.mark.parametrize(("failing_polls", "is_notice"), [(1, False), (3, True)])
def test_a_document_that_fails_is_named_and_its_filing_is_not_lost(edgar, start_edgar, clock, failing_polls, is_notice):
    path = f"/Archives/{edgar.file('Apple', APPLE, ['2.02'], release=RELEASE)}/document2.htm"
    sound, edgar.documents[path] = edgar.documents[path], 500
    reader = start_edgar()
    assert "Cannot read the documents of the filing" in reader.state("running")
    if failing_polls == 1:
        edgar.documents[path] = sound
    reader.tick_until(clock, lambda: reader.posts)
    assert reader.posts[0].is_notice == is_notice


def test_a_link_to_another_host_is_asked_of_the_sources_own(edgar, start_edgar, news):
    edgar.file("Apple", APPLE, ["2.02"], release=RELEASE)
    edgar.entries[0] = "8-K", edgar.entries[0][1].replace(edgar.url, news.url)
    assert start_edgar().read(1)[0].text.startswith(HEADLINE) and not news.requests
