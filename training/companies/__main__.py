"""Writes the generated files in tickerstorm/companies/data. The vectors need PUBLIC_DATA_DIR."""

import os
import sys
from pathlib import Path

from tickerstorm.companies.company import COLUMNS, DATA, from_row, read_rows
from training.companies import everyday, registry, vectors
from training.companies.tables import HERE, write_rows


def main() -> None:
    if not os.environ.get("PUBLIC_DATA_DIR"):
        sys.exit("Set PUBLIC_DATA_DIR to the folder that holds market/tweets.jsonl.gz and train/.")
    ids = {row[0]: row[1] for row in read_rows(HERE / "ids.tsv")}
    shipped = [from_row(*row) for row in read_rows(DATA / "companies.tsv")]
    companies = registry.build(registry.us_issuers(), registry.european_members(), ids, shipped)
    write_rows(DATA / "companies.tsv", COLUMNS, (company.row() for company in companies))
    write_rows(HERE / "ids.tsv", ("cik", "id"), sorted(ids.items()))
    (DATA / "everyday_words.txt").write_text("\n".join(everyday.word_list(companies)) + "\n", encoding="utf-8")
    learned = vectors.learn(companies, vectors.read_posts(Path(os.environ["PUBLIC_DATA_DIR"])))
    write_rows(DATA / "vectors.tsv", ("subject", "topics and weighted words"), learned.items())
    print(f"{len(companies)} companies and {len(learned)} vectors")


if __name__ == "__main__":
    main()
