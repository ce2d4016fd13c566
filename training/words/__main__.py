"""Trains the tables of the `words` model.

Every JSON Lines file in training/data is learned from, and so is each FILE of your own labels.
So are the labelled headlines, and the answers that `python -m training.context` has written, if any.
"""

from collections.abc import Sequence
from pathlib import Path

import click

from tickerstorm.errors import TickerstormError
from tickerstorm.text.examples import read_examples
from tickerstorm.text.words.model import LANGUAGES, TABLES
from training.datasets import training_sets
from training.lessons import WORTH_ANSWERS, read_answers
from training.words.features import answered_rows, headline_rows, labelled_rows
from training.words.priors import general_lexicons, lexicon_examples, own_lexicons, template_examples
from training.words.tables import fitted, write_tables
from training.worth.headlines import labelled_headlines


@click.command(help=__doc__)
@click.argument("files", nargs=-1, metavar="[FILE]...", type=click.Path(path_type=Path))
@click.option("--out", type=click.Path(path_type=Path), help="Default: over the shipped tables.")
def main(files: Sequence[Path], out: Path | None) -> None:
    try:
        sets = {str(path): read_examples(path, "en") for path in files} | training_sets()
    except TickerstormError as error:
        raise click.ClickException(str(error)) from None
    own = own_lexicons()
    rows = labelled_rows(sets | {"lexicon": lexicon_examples(own), "templates": template_examples()})
    rows += headline_rows("headlines", [lesson for lessons in labelled_headlines().values() for lesson in lessons])
    answered = answered_rows(read_answers()) + headline_rows("answered-headlines", read_answers(WORTH_ANSWERS))
    paths = {lang: out / f"{lang}.tsv" for lang in LANGUAGES} if out else TABLES
    write_tables(fitted(rows + answered, own, general_lexicons()), paths)
    click.echo(f"Learned from {len(rows):,} labels and {len(answered):,} answers of larger models.", err=True)


if __name__ == "__main__":
    main()
