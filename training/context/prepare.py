"""Step 1: cuts the pretrained encoder's vocabulary to what English, French and Dutch posts need."""

import json
import unicodedata
from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer
from wordfreq import top_n_list

from tickerstorm.text.context.pieces import COMPANY, SPACE, UNKNOWN, Vocabulary, spelling, units
from training.context.corpus import WORK, labelled, unlabelled
from training.context.network import Network

BASE = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
COMMON_WORDS = 40_000
LIKE_A_COMPANY = "Apple Tesla Microsoft Boeing Nokia Shell company stock"


def main() -> None:
    scored = json.loads(Path(hf_hub_download(BASE, "tokenizer.json")).read_text(encoding="utf-8"))["model"]["vocab"]
    whole = Vocabulary(scored)
    weights = load_file(hf_hub_download(BASE, "model.safetensors"))
    vectors = weights["embeddings.word_embeddings.weight"]

    def vector(phrase: str) -> torch.Tensor:
        mean = vectors[list(whole.split(SPACE + phrase.replace(" ", SPACE)))].mean(0)
        return mean / mean.norm() * vectors[:20_000].norm(dim=1).mean()

    rows = [row for rows in (labelled() | unlabelled()).values() for row in rows]
    seen = {unit for row in rows for unit, _, _ in units(row.text, ()) if unit}
    seen |= {" " + word for lang in ("en", "fr", "nl") for word in top_n_list(lang, COMMON_WORDS)}
    used = {number for unit in seen for number in whole.split(spelling(unit))}
    used |= {number for number, (piece, _) in enumerate(scored) if len(piece) == 1 and piece < "\u0250"}
    # The pretrained model hardly saw emoji, so each starts from the words of its name.
    emoji = {sign for sign in SentimentIntensityAnalyzer().emojis if len(sign) == 1 and sign >= "\u2190"}
    emoji |= {chr(code) for code in (*range(0x1F7E0, 0x1F7EC), *range(0x1F90C, 0x1FAF9))}
    signs = sorted(sign for sign in emoji if unicodedata.name(sign, ""))
    kept = [
        number for number in sorted(used) if number > UNKNOWN and max(scored[number][0].lstrip(SPACE) or " ") < "\u2190"
    ]

    lines = [*scored[:COMPANY], ("<COMPANY>", 0.0), *(scored[number] for number in kept), *((s, -10.0) for s in signs)]
    named = [vector(unicodedata.name(sign).lower()) for sign in signs]
    table = torch.cat([vectors[:COMPANY], vector(LIKE_A_COMPANY)[None], vectors[kept], torch.stack(named)])
    weights["embeddings.word_embeddings.weight"] = table
    network = Network(len(table), layers=12)
    network.encoder.load_state_dict({name: weights[name] for name in network.encoder.state_dict()})
    WORK.mkdir(parents=True, exist_ok=True)
    (WORK / "vocabulary.tsv").write_text("".join(f"{piece}\t{score:.3f}\n" for piece, score in lines), encoding="utf-8")
    network.save(WORK / "base.pt")
    print(f"Kept {len(table):,} pieces of {len(scored):,}.")


if __name__ == "__main__":
    main()
