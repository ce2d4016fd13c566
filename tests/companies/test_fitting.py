from pathlib import Path

from tickerstorm.companies import Linker
from tickerstorm.companies.company import read_rows
from tickerstorm.companies.weights import LinearJudge
from tickerstorm.settings import Settings
from training.companies import posts
from training.companies.examples import Example
from training.companies.fitting import fit


def test_fitted_weights_reach_the_linker_and_tell_the_two_senses_apart():
    seen = []
    noting = Linker(Settings(), judge=lambda clues: bool(seen.append(clues)))
    examples = []
    for text, meant in [("we like Oracle for zorbing", True), ("we like Oracle for quuxing", False)] * 10:
        noting.link(text)
        examples.append(Example("written", text, seen.pop(), meant))
    fitted = Linker(Settings(), judge=LinearJudge(fit(examples)))
    assert [bool(fitted.link(f"they like Oracle for {word}")) for word in ("zorbing", "quuxing")] == [True, False]


def test_no_held_out_post_is_trained_on():
    trained = {row[2].lower() for path in posts.LABELS.glob("*-model-written.tsv") for row in read_rows(path)}
    assert trained and trained.isdisjoint(
        row[2].lower() for row in read_rows(Path(__file__).with_name("everyday_names_test.tsv"))
    )
