"""Every setting, with its default. Flags win over `TICKERSTORM_*` variables, which win over a TOML file."""

import difflib
import math
import os
import re
import reprlib
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin

import msgspec
from msgspec import Meta, Struct
from platformdirs import user_config_path

from tickerstorm.errors import TickerstormError
from tickerstorm.figures import FIGURES
from tickerstorm.plugins import MODELS
from tickerstorm.records import EVENTS, NOTICE_EVENTS

ENV_PREFIX = "TICKERSTORM_"

FILE_SETTINGS = ("companies_file", "words_file", "noise_file", "synonyms_file", "watch_file")
"""The settings that name a file which `sparse submit` carries to the workers."""

Secret = Literal["x_token", "redis_password", "webhook_url", "notify_url", "serve_token"]
Count = Annotated[int, Meta(ge=1)]
MAX_WEIGHT = 1000

Weight = Annotated[float, Meta(ge=0, le=MAX_WEIGHT)]
Share = Annotated[float, Meta(ge=0, le=1)]


class AlertRule(Struct, frozen=True, forbid_unknown_fields=True):
    """Fires when a company's figure, or the impact of one item from an outlet, passes `above` or `below`."""

    name: str
    figure: str = "impact"
    """One of the figures that a rule can watch: `impact`, `score`, `change`, `z` or `buzz`."""
    above: float | None = None
    below: float | None = None
    companies: tuple[str, ...] = ()
    """Empty for every company."""
    min_evidence: Annotated[float, Meta(ge=0)] = 8.0
    """The least that the recent window must hold, in mentions after spam weights."""
    hysteresis: Annotated[float, Meta(ge=0, le=1)] = 0.25
    """The share of the threshold by which the figure must come back before the rule can fire again."""
    cooldown_s: Annotated[int, Meta(ge=0)] = 12 * 3600
    """With the two before it, for the figures of a company. A rule on `impact` fires once for each story."""
    events: tuple[str, ...] = ()
    """Empty for news of any kind."""
    above_if_watched: float | None = None
    """A lower `above` for a company on the watchlist."""

    def __post_init__(self) -> None:
        if self.figure not in (watchable := [name for name, figure in FIGURES.items() if figure.alert]):
            raise ValueError(
                f"the rule {self.name!r} cannot watch {self.figure!r}: choose one of {', '.join(watchable)}"
            )
        if self.above is None and self.below is None and not (self.figure == "impact" and self.events):
            raise ValueError(f"the rule {self.name!r} needs `above` or `below`, or `events` if it is on `impact`")
        if unknown := [event for event in self.events if event not in (*EVENTS, *NOTICE_EVENTS)]:
            known = ", ".join(sorted((*EVENTS, *NOTICE_EVENTS)))
            raise ValueError(f"the rule {self.name!r} names no known event in {unknown[0]!r}: choose from {known}")
        thresholds = [limit for limit in (self.above, self.below, self.above_if_watched) if limit is not None]
        if not all(map(math.isfinite, [*thresholds, self.min_evidence])):
            raise ValueError(f"the numbers of the rule {self.name!r} must be finite")
        if self.figure == "impact" and not all(0 <= limit <= 1 for limit in thresholds):
            raise ValueError(f"the rule {self.name!r} is on `impact`, which runs from 0 to 1")


DEFAULT_ALERTS = (
    AlertRule("breaking-news", "impact", above=0.7, above_if_watched=0.5),
    AlertRule("unusual-sentiment", "z", above=3.0, below=-3.0),
    AlertRule("unusual-volume", "buzz", above=6.0),
)


class Settings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """All that a run can be told. It holds no secret, so it may be logged or sent to a cluster."""

    # Understanding posts
    model: str = "context"
    """A built-in one, or the user's own: `package:Class`, or the name of an entry point."""
    model_dir: str | None = None
    languages: tuple[str, ...] = ("en", "fr", "nl")
    detector: Literal["default", "langdetect"] = "default"
    trust_language_tags: bool = True
    companies_file: str | None = None
    funds: bool = False
    coins: bool = False
    words_file: str | None = None

    # The score
    sentiment_weight: Weight = 2.0
    retweet_weight: Weight = 0.3
    follower_weight: Weight = 1.0
    typical_followers: Count = 300
    outlet_followers: Count = 3000
    market_weight: Share = 1.0
    business_weight: Share = 1.0
    consumer_weight: Share = 0.0
    advert_weight: Share = 0.0
    spam_weights: bool = True
    prior_weight: Weight = 3.0
    half_life_s: Annotated[int, Meta(ge=60)] = 6 * 3600

    # Signals
    window_h: Annotated[int, Meta(ge=1, le=24)] = 6
    stale_after_s: Count = 24 * 3600
    alerts: tuple[AlertRule, ...] = DEFAULT_ALERTS
    watch: tuple[str, ...] = ()
    watch_file: str | None = None
    topics: bool = True
    events: bool = True
    noise_file: str | None = None
    synonyms_file: str | None = None
    brief_at: str | None = None
    """When a live run sends the brief each day, such as `08:00` or `08:00 Europe/Brussels`."""

    # The store
    store: str | None = None
    redis_prefix: Annotated[str, Meta(pattern=r"^[\w.:-]+$")] = "tickerstorm"
    take_store: bool = False
    max_rows: Count = 1_000_000
    minute_retention_days: Count = 2
    hour_retention_days: Count = 90
    day_retention_days: Count = 3650
    topic_retention_days: Count = 30
    text_retention_s: Count = 24 * 3600
    """For posts from X, by its terms. Other texts last as long as their rows."""

    # Sources
    source: str = "auto"
    """Names with commas. `auto` stands for all that need no key."""
    speed: Annotated[float, Meta(ge=0)] | None = None
    date_order: Literal["dmy", "mdy"] | None = None
    columns: tuple[str, ...] = ()
    batch_size: Annotated[int, Meta(ge=1, le=50_000)] | None = None
    record: str | None = None
    x_url: str | None = None
    x_daily_budget_usd: Annotated[float, Meta(ge=0)] = 5.0
    x_price_per_post_usd: Annotated[float, Meta(gt=0)] = 0.005
    x_price_per_user_usd: Annotated[float, Meta(ge=0)] = 0.010
    bluesky_url: str | None = None
    bluesky_api_url: str | None = None
    bluesky_backfill_h: Annotated[float, Meta(ge=0, le=36)] = 3.0
    feeds: str | None = None
    feed_interval_s: Annotated[float, Meta(gt=0)] = 60.0
    edgar_url: str | None = None
    contact: str | None = None
    halts_url: str | None = None
    tickertick_url: str | None = None

    # Storm
    parallelism: tuple[str, ...] = ()
    fuse_bolts: bool = False

    # The web service
    host: str = "127.0.0.1"
    port: Annotated[int, Meta(ge=0, le=65535)] = 8000
    prices: tuple[str, ...] = ()
    read_only: bool = False

    # Where secrets are kept, if not in the environment
    x_token_file: str | None = None
    redis_password_file: str | None = None
    webhook_url_file: str | None = None
    notify_url_file: str | None = None
    serve_token_file: str | None = None

    def __post_init__(self) -> None:
        for name in self.__struct_fields__:
            if isinstance(value := getattr(self, name), float) and not math.isfinite(value):
                raise ValueError(f"{name} must be a finite number")
        if MODELS.find(self.model) is None:
            raise ValueError(
                f"model cannot be {self.model!r}: choose one of {', '.join(MODELS.names())}, or package:Class"
            )
        if not self.languages or not all(re.fullmatch("[a-z]{2,3}", code) for code in self.languages):
            raise ValueError("languages must be two-letter codes in lower case, such as en,fr,nl")
        if len({rule.name for rule in self.alerts}) < len(self.alerts):
            raise ValueError("each alert rule needs a name of its own")

    @classmethod
    def load(cls, config: str | os.PathLike[str] | None = None, **flags: Any) -> "Settings":
        """Reads the TOML file, then the environment, then `flags`. A flag that is None was not given."""
        given = _from_file(config) | _from_environment(os.environ)
        given |= {name: value for name, value in flags.items() if value is not None}
        kinds = {field.name: field.type for field in msgspec.structs.fields(cls)}
        values = {name: _converted(name, value, kinds) for name, value in given.items()}
        try:
            return cls(**values)
        except ValueError as error:
            raise TickerstormError(f"A setting is wrong: {error}.") from None

    def secret(self, name: Secret) -> str | None:
        """Reads a secret anew, from its file or else from its variable, so that a rotation needs no restart."""
        variable = ENV_PREFIX + name.upper()
        path = getattr(self, f"{name}_file") or os.environ.get(f"{variable}_FILE")
        if not path:
            return os.environ.get(variable, "").strip() or None
        try:
            return Path(path).expanduser().read_text(encoding="utf-8-sig").strip() or None
        except (OSError, UnicodeDecodeError) as error:
            reason = error.strerror if isinstance(error, OSError) else "it is not UTF-8 text"
            raise TickerstormError(f"Cannot read {path}, which {variable}_FILE names: {reason}.") from None


def _from_file(config: str | os.PathLike[str] | None) -> dict[str, Any]:
    named = config or os.environ.get(f"{ENV_PREFIX}CONFIG")
    usual = (Path("tickerstorm.toml"), user_config_path("tickerstorm") / "tickerstorm.toml")
    path = Path(named) if named else next((path for path in usual if path.is_file()), None)
    if path is None:
        return {}
    try:
        values = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise TickerstormError(f"Cannot read the settings file {path}: {error.strerror}.") from None
    except RecursionError:
        raise TickerstormError(f"The settings file {path} is nested too deeply to be read.") from None
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise TickerstormError(f"The settings file {path} is not valid TOML in UTF-8: {error}.") from None
    values = {name.lower().replace("-", "_"): value for name, value in values.items()}
    for name, value in values.items():
        if name.endswith("_file") and isinstance(value, str):
            values[name] = str(path.parent / Path(value).expanduser())
    return values


def _from_environment(environ: Mapping[str, str]) -> dict[str, Any]:
    found = {name: environ.get(ENV_PREFIX + name.upper()) for name in Settings.__struct_fields__}
    return {name: value for name, value in found.items() if value}


def _is_choice(kind: Any) -> bool:
    """Whether a setting takes one of a few fixed words, or else perhaps None."""
    return any(get_origin(part) is Literal for part in (kind, *get_args(kind)))


def _converted(name: str, value: Any, kinds: Mapping[str, Any]) -> Any:
    if name not in kinds:
        if f"{name}_file" in kinds and f"{name}_file" not in FILE_SETTINGS:
            raise TickerstormError(f"{name} is a secret: set {ENV_PREFIX}{name.upper()} or {name}_file instead.")
        close = difflib.get_close_matches(name, kinds, n=1)
        raise TickerstormError(f"There is no setting {name!r}" + (f"; did you mean {close[0]}?" if close else "."))
    try:
        if name == "alerts" and isinstance(value, str):
            value = msgspec.json.decode(value)
        elif get_origin(kinds[name]) is tuple and isinstance(value, str):
            value = [item.strip() for item in re.split("[,;]", value) if item.strip()]
        elif name == "feeds" and isinstance(value, list):
            value = ",".join(map(str, value))
        elif name == "model" and isinstance(value, str):
            value = MODELS.find(value) or value
        elif _is_choice(kinds[name]) and isinstance(value, str):
            value = value.strip().lower()
        if name == "languages" and isinstance(value, list):
            value = [str(code).lower() for code in value]
        return msgspec.convert(value, kinds[name], strict=False)
    except RecursionError:
        raise TickerstormError(f"The setting {name} is nested too deeply to be read.") from None
    except msgspec.DecodeError as error:
        choices = kinds[name].__args__ if get_origin(kinds[name]) is Literal else ()
        reason = f"choose one of {', '.join(choices)}" if choices else str(error)
        shown = "" if name in ("store", "alerts") else f" cannot be {reprlib.repr(value)}"
        raise TickerstormError(f"The setting {name} ({ENV_PREFIX}{name.upper()}){shown}: {reason}.") from None
