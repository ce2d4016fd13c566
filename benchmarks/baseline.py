"""The obvious script, which speeds are compared with: `python -m benchmarks.baseline TWEETS.jsonl.gz`."""

import gzip
import json
import re
import sys
from collections import defaultdict

from langdetect import DetectorFactory, LangDetectException, detect
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer


def main(path: str) -> None:
    DetectorFactory.seed = 0
    vader = SentimentIntensityAnalyzer()
    scores = defaultdict(list)
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        for line in lines:
            text = json.loads(line)["text"]
            tickers = set(re.findall(r"\$([A-Za-z]{1,6})\b", text))
            try:
                wanted = tickers and detect(text) in ("en", "fr", "nl")
            except LangDetectException:
                continue
            if wanted:
                score = vader.polarity_scores(text)["compound"]
                for ticker in tickers:
                    scores[ticker.upper()].append(score)
    print(json.dumps({ticker: sum(values) / len(values) for ticker, values in scores.items()}))


if __name__ == "__main__":
    main(sys.argv[1])
