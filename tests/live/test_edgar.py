from collections import Counter
from datetime import UTC, datetime
from itertools import pairwise

import pytest

from stand_ins.edgar_server import CONTACT
from tests.live.support import stays
from tickerstorm.errors import TickerstormError
from tickerstorm.records import Post
from tickerstorm.settings import Settings
from tickerstorm.sources.edgar import EdgarSource
from tickerstorm.sources.edgar.filings import filings_of
from tickerstorm.sources.feeds.syndication import parse


def ciks(reader):
    return [int(post.companies[0].removeprefix("CIK:")) for post in reader.posts]


def test_an_8k_becomes_an_event_of_its_company(edgar, start_edgar):
    at = datetime(2026, 1, 29, 21, 30, tzinfo=UTC)
    edgar.file("Other form", 1, form="8-K12B")
    accession = edgar.file("Société & Co", 320193, ["2.02", "9.01"], at=at.timestamp())
    assert start_edgar().read(1) == [
        Post(
            f"edgar:{accession}:320193",
            "Société & Co filed an 8-K: Results of Operations and Financial Condition (item 2.02)",
            at,
            lang="en",
            author="SEC EDGAR",
            network="edgar",
            companies=("CIK:320193",),
            event="earnings",
            url=f"{edgar.url}/Archives/{accession}-index.htm",
            impact=0.35,
            fresh=False,
        )
    ]
    assert edgar.requests[0][2].startswith(CONTACT)


def test_the_weightiest_item_names_the_event_and_each_party_to_a_filing_gets_it(edgar, start_edgar):
    joint = edgar.file("Parent", 1, ["1.01", "2.01", "5.02"])
    edgar.file("Daughter", 2, ["1.01", "2.01", "5.02"], accession=joint)
    edgar.file("Amender", 3, ["5.02"], form="8-K/A")
    edgar.file("Vague", 4, ["8.01", "9.01"])
    assert [post.event for post in start_edgar().read(4)] == ["merger", "merger", "personnel", "filing"]


def test_after_a_pause_it_pages_back_at_a_safe_rate_and_no_further_than_it_must(edgar, start_edgar, clock):
    edgar.page_size = 2
    for cik in range(1, 6):
        edgar.file("Company", cik)
    reader = start_edgar()
    reader.read(5)
    reader.state("running")
    for cik in range(6, 9):
        edgar.file("Company", cik)
    clock.now += 60
    reader.read(8)
    assert ciks(reader) == list(range(1, 9))
    assert [start for _, start, _ in edgar.requests] == [0, 2, 4, 5, 0, 2]
    assert all(later[0] - earlier[0] > 0.1 for earlier, later in pairwise(edgar.requests))


def test_a_restart_gives_only_what_was_filed_meanwhile(edgar, start_edgar):
    edgar.file("Before", 1)
    first = start_edgar()
    first.read(1)
    first.source.committed(first.position)
    first.source.close()
    edgar.file("Meanwhile", 2)
    second = start_edgar(position=first.position)
    second.read(1)
    assert ciks(second) == [2]


@pytest.mark.parametrize(("status", "told", "heals_in_s"), [(500, "list of 8-K: it answers", 60), (503, "", 3600)])
def test_a_page_that_fails_is_made_up_for(edgar, start_edgar, clock, status, told, heals_in_s):
    edgar.page_size = 1
    edgar.file("Older", 1)
    edgar.file("Newer", 2)
    edgar.answers[1] = (status, None)
    reader = start_edgar()
    reader.read(1)
    assert told in reader.state("running")
    edgar.answers.clear()
    clock.now += heals_in_s
    reader.read(2)
    assert ciks(reader) == [2, 1]


def test_a_block_is_waited_out(edgar, start_edgar, clock):
    edgar.answers[0] = (403, b"<html>Request rate threshold exceeded</html>")
    edgar.file("Company", 1)
    reader = start_edgar()
    assert "TICKERSTORM_CONTACT" in reader.state("reconnecting")
    edgar.answers.clear()
    clock.now += 590
    assert stays(lambda: len(edgar.requests), 0.4) == 1
    clock.now += 20
    reader.read(1)


@pytest.mark.parametrize("contact", [None, "A name alone"])
def test_it_needs_a_contact(edgar, notebook, contact):
    with pytest.raises(TickerstormError, match="TICKERSTORM_CONTACT"):
        EdgarSource(Settings(edgar_url=edgar.url, contact=contact), notebook)


def test_a_contact_is_made_fit_for_a_header(edgar, start_edgar):
    start_edgar(contact="Équipe\r\nX-Other: 1 desk@example.com").state("running")
    assert edgar.requests[0][2].startswith("Equipe X-Other: 1 desk@example.com")


def test_real_pages_give_their_filings(public_data):
    pages = sorted((public_data / "payloads" / "edgar").glob("*.atom"))
    entries = [entry for page in pages for entry in parse(page.read_bytes(), "").entries]
    posts = [filing.notice for filing in filings_of(entries, "https://edgar.example", 2e9)]
    assert len({post.id for post in posts if " filed an 8-K" in post.text}) == 57
    assert sum(" filed a 6-K" in post.text for post in posts) == 22
    assert "Mindlin Marcos Marcelo amended its report of a stake in Pampa Energy Inc. (Schedule 13D/A)" in [
        post.text for post in posts
    ]
    assert Counter(post.event for post in posts)["earnings"] == 7
    (albemarle,) = [post for post in posts if post.companies == ("CIK:915913",)]
    assert (albemarle.event, albemarle.created_at) == ("personnel", datetime(2025, 12, 12, 21, 16, 15, tzinfo=UTC))
