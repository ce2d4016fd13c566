"""Fits the logistic regression that decides on doubtful names and tickers."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Sequence

from tickerstorm.companies.weights import NAME, NEAR, SUBJECT, TICKER, WEIGHTS, LinearJudge
from training.companies.examples import Example, Examples
from training.companies.headline_examples import HeadlineExamples

REGULARISATION = 1.0

SCALES = {"shared": 1.0, "neighbour": 0.6, "near": 0.3, "own": 0.7, "own near": 1.0}
"""A feature with a smaller scale needs more evidence for the same weight. `own` ones belong to a single name."""

SOURCE_WEIGHTS = {
    "hard": 2.5,
    "chat": 2.5,
    "beside its cashtag": 0.15,
    "in place of a name": 0.3,
    "without its sign": 0.3,
    "in place of an abbreviation": 0.5,
    "shouted": 0.5,
    "everyday": 1.2,
    "in place of a word": 0.3,
    "headline as a post": 0.2,
    "put in title case": 0.6,
    "beside its ticker": 0.3,
    "broker in another's place": 0.25,
    "written sources": 0.5,
    "in lower case": 0.5,
    "in place of a headline's name": 0.2,
    "in place of a headline's word": 0.2,
}
"""How much an example counts, beside a real one that was labelled. Written posts are few, and have the hard cases."""

MARGINS = {
    NAME: 0.4,
    TICKER: 0.3,
    SUBJECT: -0.2,
    f"{NAME} in news": -0.2,
    f"{TICKER} in news": -0.3,
    f"{SUBJECT} in news": 0.2,
}
"""Taken off the log odds. A stream has far more posts on other subjects than the examples have."""

_MIN_WEIGHT = 0.05
_OWN_FEATURES = ("always", "in news", "lower case", "before ", "behind ")
_TRUE_TO_USE = ("hard", "chat", "beside its cashtag", "headline as a post", "put in title case", "beside its ticker")
_OF_A_NEIGHBOUR = ("before ", "behind ", "second ", "ending ")


def fit(examples: Sequence[Example]) -> str:
    """The lines of the table of weights."""
    from sklearn.feature_extraction import DictVectorizer
    from sklearn.linear_model import LogisticRegression

    rows = [_features(example) for example in examples]
    uses = Counter(feature for row in rows for feature in row)
    scale = {feature: SCALES[_sort_of(*feature)] for feature, count in uses.items() if count > 1}
    names = {feature: "\t".join(feature) for feature in scale}
    vectorizer = DictVectorizer()
    table = vectorizer.fit_transform(
        {names[f]: value * scale[f] for f, value in row.items() if f in scale} for row in rows
    )
    machine = LogisticRegression(C=REGULARISATION, fit_intercept=False, max_iter=2000, tol=1e-6)
    machine.fit(table, [e.meant for e in examples], [SOURCE_WEIGHTS.get(e.source, 1.0) for e in examples])
    weights = []
    for name, coefficient in zip(vectorizer.feature_names_, machine.coef_[0], strict=True):
        scope, feature = name.split("\t")
        weight = coefficient * scale[scope, feature] - (MARGINS.get(scope, 0.0) if feature == "always" else 0.0)
        if abs(weight) >= _MIN_WEIGHT:
            weights.append(f"{name}\t{round(float(weight), 2):g}\n")
    return "".join(sorted(weights))


def _features(example: Example) -> dict[tuple[str, str], float]:
    own, *shared = example.clues.scopes()
    given = {feature: float(value) for feature, value in example.clues.features.items() if value}
    near = dict.fromkeys(
        (NEAR + word for word in example.clues.nearby if word.isalpha()), example.clues.share_of_word()
    )
    features = {(scope, feature): value for scope in shared for feature, value in (given | near).items()}
    # The examples that were made say nothing true of how one name is used.
    if example.source not in SOURCE_WEIGHTS or example.source in _TRUE_TO_USE:
        features |= {(own, f): value for f, value in (given | near).items() if f.startswith((*_OWN_FEATURES, NEAR))}
    return features


def _sort_of(scope: str, feature: str) -> str:
    is_shared = scope in MARGINS
    if feature.startswith(NEAR):
        return "near" if is_shared else "own near"
    if not is_shared:
        return "own"
    return "neighbour" if feature.startswith(_OF_A_NEIGHBOUR) and feature.count(" ") == 1 else "shared"


def all_examples() -> list[Example]:
    return [*Examples().all(), *HeadlineExamples().all()]


def write_weights() -> int:
    weights = fit(all_examples())
    WEIGHTS.write_text(f"scope\tfeature\tweight\n{weights}", encoding="utf-8")
    return weights.count("\n")


def held_out_margins(examples: Sequence[Example], folds: int) -> list[float]:
    """Each example's margin under weights that were fitted without its post."""
    places = [zlib.crc32(example.text.encode()) % folds for example in examples]
    judges = [
        LinearJudge(fit([e for e, at in zip(examples, places, strict=True) if at != fold])) for fold in range(folds)
    ]
    return [judges[at].margin(e.clues) for e, at in zip(examples, places, strict=True)]


def cross_validate(folds: int) -> str:
    examples = all_examples()
    outcomes: dict[str, Counter[tuple[bool, bool]]] = defaultdict(Counter)
    for example, margin in zip(examples, held_out_margins(examples, folds), strict=True):
        outcomes[f"{example.clues.question}, {example.source}"][example.meant, margin > 0] += 1
    return "\n".join(
        f"{source:40} linked {n[True, True]} of {n[True, True] + n[True, False]} that mean the company, "
        f"and {n[False, True]} of {n[False, True] + n[False, False]} that do not"
        for source, n in sorted(outcomes.items())
    )
