import json
import multiprocessing

import jsonschema
import pytest

from tests.web.support import service
from tickerstorm.settings import Settings
from tickerstorm.web import limits

POSTS = [
    {"text": text, "created_at": "2026-03-02T14:31:07Z", "followers": 12_000, "retweets": 4, "other": 1}
    for text in ("$AAPL beats estimates 🚀", "Umicore chute après des résultats décevants", "What a lovely morning")
]


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with service(Settings(store=f"sqlite:///{tmp_path_factory.mktemp('scoring') / 'store.db'}")) as client:
        yield client


def test_it_answers_as_the_score_command_does(client, cli):
    printed = cli("score", "--model", "words", "-", input="\n".join(map(json.dumps, POSTS))).stdout.splitlines()
    assert len(printed) == len(POSTS)
    assert client.post("/api/score", json=POSTS[0]).text == printed[0]
    assert client.post("/api/score", json=POSTS).json() == [json.loads(line) for line in printed]
    assert client.post("/api/score", json=[]).json() == []


def test_its_answer_is_as_the_openapi_document_says(client):
    document = client.get("/openapi.json").json()
    schema = document["paths"]["/api/score"]["post"]["responses"]["200"]["content"]["application/json"]["schema"]
    validator = jsonschema.Draft202012Validator(schema | {"components": document["components"]})
    validator.validate(client.post("/api/score", json=POSTS).json())
    assert not validator.is_valid({"id": "1"})


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        (b"", 400, "JSON"),
        (b"\xff\xfe", 400, "UTF-8"),
        (b"[" * 100_000, 400, "JSON"),
        (b'"$AAPL"', 422, "object"),
        (b'[{"text": "ok"}, {"txt": "typo"}]', 422, "index 1"),
        (b'{"text": "ok", "followers": "lots"}', 422, "followers"),
        (json.dumps({"text": "a" * 60_000}), 413, "text"),
        (json.dumps([{"text": "a"}] * (limits.MAX_BATCH_POSTS + 1)), 413, "at most 1,000"),
        (b" " * (limits.MAX_BODY_BYTES + 1), 413, "bytes"),
        ([b" " * 65_536] * 17, 413, "bytes"),
    ],
    ids=["empty", "utf16", "nested", "string", "no-text", "count", "long-text", "long-list", "large", "chunked"],
)
def test_a_bad_body_is_refused_with_its_cause(client, body, status, words):
    answer = client.post("/api/score", content=iter(body) if isinstance(body, list) else body)
    assert answer.status_code == status
    assert words in answer.json()["detail"]


def test_scoring_goes_on_after_its_process_dies(client):
    client.post("/api/score", json=POSTS[0])
    (scorer,) = [child for child in multiprocessing.active_children() if child.name == "scoring"]
    scorer.kill()
    scorer.join()
    assert client.post("/api/score", json=POSTS[0]).json()["label"] == "positive"
