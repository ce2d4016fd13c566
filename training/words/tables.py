"""Chooses the features, has them fitted, and writes the tables."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from itertools import product
from pathlib import Path

import numpy as np
from wordfreq import top_n_list

from tickerstorm.text.words.lexicon import BASE, COLUMNS
from tickerstorm.text.words.model import LANGUAGES, scale
from tickerstorm.text.words.tokens import folded
from training.words.features import CountedText, Feature, can_be_negated, is_wordy
from training.words.fit import Design, Problem, fit, sparse_rows
from training.words.meanings import meanings
from training.words.parts import NEGATED_FORCE, NEGATED_VALUE, Parts
from training.words.priors import Values

COMMON_WORDS = 15_000
"""So many of each language's commonest words get a weight from their meaning, even if no labelled text has them."""

SET_WEIGHTS = {
    "news-en": 7.0,
    "recent-model-labelled-en": 0.6,
    "unlabelled-model-labelled-en": 0.6,
    "targets-news-en": 0.3,
    "turns-model-written-en": 2.0,
    "verdicts": 2.0,
    "lexicon": 0.7,
    "teacher": 1.5,
    "headlines": 1.5,
    "answered-headlines": 0.4,
}
WITHOUT_NEUTRAL = ("traders-en", "lexicon", "headlines", "answered-headlines")
"""These sets get a base force of their own, or they would teach that every text is an opinion."""

BASE_SHIFTS = {"en": -0.6, "fr": 0.5, "nl": -0.5}
"""Moves the threshold between neutral and the rest. Chosen on the dev sets."""

VALUE_MEANING = 4.0
FORCE_MEANING = 2.0
FAINTEST_FORCE = 0.15
FAINTEST_PAIR = 0.25
"""Pairs are many, and each one that a post holds costs time."""

_MUTE = {BASE, "<company>", "<link>", "<user>", "<number>", "<percent>", "<line>", "...", *".,:;-()/&|[]$=%@"}
_MUTE |= set("the a an of to in on for and is at with its de le la les l d un une des du et het een van en".split())  # noqa: SIM905
"""Terms that may have a force but never a value, since they would make no sense in an explanation."""

_LEANING_PAIRS = {
    frozenset((f"[{one}]", f"[{other}]"))
    for ones, others in [
        ("burden boon", "up down"),
        ("calls puts", "buy sell hurt thrive up down"),
        ("buy", "down"),
        ("praise", "trouble"),
    ]
    for one, other in product(ones.split(), others.split())
}
"""The classes that change each other's sense. Other pairs would learn accidents, such as that two praises cancel."""

Key = tuple[str, str]
"""A language and a term."""


def fitted(
    rows: Sequence[CountedText], own: Mapping[str, Values], general: Mapping[str, Values]
) -> dict[Feature, complex]:
    spellings = {
        (lang, folded(word)): word
        for lang in LANGUAGES
        for word in reversed(top_n_list(lang, COMMON_WORDS))
        if word.isalpha()
    }
    listed = {(lang, term) for lexicon in (own, general) for lang in LANGUAGES for term in lexicon[lang]}
    seen = Counter(feature[:2] for row in rows for feature in row.features)
    known = {key for key, count in seen.items() if count > 1} | listed | spellings.keys()
    keys = {key for key in known if key[1].count(" ") < 2} | {key for key in seen if " " not in key[1]}
    keys |= {feature[:2] for row in rows if row.source == "lexicon" for feature in row.features}
    borrowed = [term for lang, term in keys if lang == "en" and (term in own["en"] or not is_wordy(term))]
    keys |= {(lang, term) for lang in LANGUAGES for term in borrowed}
    features = [Feature(*key) for key in sorted(keys)]
    features += [each._replace(negated=True) for each in features if " " not in each.term and can_be_negated(each.term)]

    words = {key: spellings.get(key, key[1]) for key in sorted(known) if key[1].isalpha()}
    values, forces = _designs(features, Parts(own, general, set(spellings)), words)
    columns: dict[Hashable, int] = {feature: index for index, feature in enumerate(features)}
    counts = ({name: scale(row.length) * n for name, n in row.features.items() if name in columns} for row in rows)
    names, groups = np.unique([row.source if row.source in WITHOUT_NEUTRAL else row.lang for row in rows], False, True)
    chances = np.array([row.chances for row in rows], dtype=np.float32)
    problem = Problem(sparse_rows(counts, columns), chances, _row_weights(rows), groups, values, forces)
    weights, bases = fit(problem, np.array([_may_lean(each.term) for each in features]))
    base_of = dict(zip(names, bases.tolist(), strict=True))
    starts = {Feature(lang, BASE): 1j * (base_of[lang] + BASE_SHIFTS.get(lang, 0.0)) for lang in LANGUAGES}
    return starts | dict(zip(features, weights.tolist(), strict=True))


def _may_lean(term: str) -> bool:
    parts = term.split()
    if len(parts) == 2 and all(part[0] == "[" and part[-1] == "]" for part in parts):
        return frozenset(parts) in _LEANING_PAIRS
    return not _MUTE.issuperset(parts)


def _designs(features: Sequence[Feature], parts: Parts, words: Mapping[Key, str]) -> tuple[Design, Design]:
    vectors = meanings(list(words.values()))
    columns: dict[Hashable, int] = {key: index for index, key in enumerate(words)}

    def design(sized: Sequence[Mapping[Hashable, float]], size: float, if_negated: float) -> Design:
        own = ({each[:2]: size * (if_negated if each.negated else 1)} if each[:2] in words else {} for each in features)
        return Design(sparse_rows(sized, {}), sparse_rows(own, columns), vectors)

    of_values, of_forces = zip(*map(parts.of, features), strict=True)
    return design(of_values, VALUE_MEANING, NEGATED_VALUE), design(of_forces, FORCE_MEANING, NEGATED_FORCE)


def _row_weights(rows: Sequence[CountedText]) -> np.ndarray:
    """Goes halfway to giving each label of a set the same weight."""
    labels = [(row.source, row.chances.index(max(row.chances))) for row in rows]
    sizes, labelled = Counter(row.source for row in rows), Counter(labels)
    rarities = np.array([sizes[source] / 3 / labelled[source, label] for source, label in labels])
    return np.asarray(np.sqrt(rarities) * [SET_WEIGHTS.get(row.source, 1.0) for row in rows])


def write_tables(weights: Mapping[Feature, complex], paths: Mapping[str, Path]) -> None:
    lines = {lang: ["\t".join(COLUMNS)] for lang in LANGUAGES}
    for feature, weight in weights.items():
        both = [weight] if " " in feature.term else [weight, weights.get(feature._replace(negated=True), weight)]
        matters = feature.term == BASE or any(each.real or abs(each.imag) >= FAINTEST_FORCE for each in both)
        if " " in feature.term:
            matters = max(abs(round(weight.real, 2)), abs(round(weight.imag, 2))) >= FAINTEST_PAIR
        if matters and not feature.negated:
            cells = [f"{round(part, 2) + 0:g}" for each in both for part in (each.real, each.imag)]
            lines[feature.lang].append("\t".join([feature.term, *cells]))
    for lang, path in paths.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n".join(lines[lang]) + "\n", encoding="utf-8")
