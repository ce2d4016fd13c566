"""Writes the linker's generated files: the registry, the word lists, the vectors, and last the fitted weights.

It is seeded and takes about two minutes. Its inputs, of which all tables in training/companies are model-written:

\b
companies/*.csv in the public data  listings in the US, Europe and Canada, with their size
edgartools, pytickersymbols         the SEC's tickers, the indices' members and ISINs
corrections.tsv, isins.tsv          errors and gaps in those
left_out.txt                        listed tickers that are no company's shares
known.tsv, meanings.tsv             famous companies' names, products and words, and the names' other meanings
listings.tsv                        companies, names, tickers and tags that the lists lack
cashtags.tsv, bare_tickers.toml     doubtful and popular tickers
distinct_names.tsv                  names that only look common
ids.tsv                             the id given to each SEC filer, which a rebuild keeps
languages/*/company_topics.tsv      the words of the market, of each trade and of everyday subjects
languages/*/company_cues.toml       words whose place beside a name says what it stands for
training/data/companies, news       model-written and model-labelled examples
the public posts and headlines      more examples, the words that go with a company, and how names are used
"""

import click

from tickerstorm.companies import Registry
from tickerstorm.companies.company import COLUMNS, DATA, Company, keyed_rows, read_rows
from tickerstorm.companies.loading import OPTIONAL, shipped_rows
from training.companies import (
    bare_tickers,
    everyday,
    fitting,
    identifiers,
    listings,
    name_uses,
    naming,
    registry,
    vectors,
)
from training.companies.tables import HERE, write_rows
from training.datasets import public_data


@click.command(help=__doc__)
@click.option("--listings", "installed", is_flag=True, help="Also take in the installed lists of listed companies.")
@click.option("--weights", "only_weights", is_flag=True, help="Only fit the weights.")
@click.option("--folds", type=click.IntRange(min=2), help="Only cross-validate the weights on the training posts.")
def main(installed: bool, only_weights: bool, folds: int | None) -> None:
    if folds:
        click.echo(fitting.cross_validate(folds))
        return
    if not only_weights:
        _write_registry(_companies(installed))
        # The weights are fitted with the registry that has just been written.
        shipped_rows.cache_clear()
        keyed_rows.cache_clear()
    click.echo(f"{fitting.write_weights()} weights")


def _write_registry(companies: list[Company]) -> None:
    merger = listings.Merger(companies)
    merger.add_written()
    for listing in (*listings.american(public_data()), *listings.elsewhere(public_data())):
        merger.add(listing)
    companies, counts = naming.named(list(merger.companies.values()), merger.names, merger.written)
    optional = [company for setting in OPTIONAL for company in shipped_rows(setting)]
    write_rows(DATA / "companies.tsv", COLUMNS, (company.row() for company in companies))
    write_rows(DATA / "name_uses.tsv", name_uses.COLUMNS, name_uses.rows(companies, counts))
    write_rows(DATA / "identifiers.tsv", ("id", "identifiers"), identifiers.rows(Registry(companies), merger.isins))
    write_rows(DATA / "bare_tickers.tsv", bare_tickers.COLUMNS, bare_tickers.rows([*companies, *optional]))
    everyday.write_word_lists(companies)
    learned = vectors.learn(companies, vectors.read_posts(public_data()))
    write_rows(DATA / "vectors.tsv", ("subject", "topics and weighted words"), learned.items())
    click.echo(f"{len(companies)} companies and {len(learned)} vectors")


def _companies(installed: bool) -> list[Company]:
    shipped = list(shipped_rows("companies"))
    if not installed:
        return registry.revise(shipped)
    ids = {row[0]: row[1] for row in read_rows(HERE / "ids.tsv")}
    companies = registry.build(registry.us_issuers(), registry.european_members(), ids, shipped)
    write_rows(HERE / "ids.tsv", ("cik", "id"), sorted(ids.items()))
    return companies


if __name__ == "__main__":
    main()
