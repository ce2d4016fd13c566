"""The encoder and its head in torch. tickerstorm/text/context/head.py is the same head in NumPy."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from transformers import BertConfig, BertModel

from tickerstorm.text.context.layout import PLACINGS, placings
from tickerstorm.text.context.pieces import COMPANY, PAD
from training.context.corpus import Lesson

WIDTH = 384
HEAD_WIDTH = 128


class Answers(NamedTuple):
    states: Tensor
    """The encoder's output, by text and piece."""
    logits: Tensor
    """Negative, neutral and positive, by question."""
    attention: Tensor
    """By question and piece."""


class Head(nn.Module):
    """Gives each word three logits and a share of the attention, both depending on the company asked about."""

    def __init__(self) -> None:
        super().__init__()
        self.piece = nn.Linear(WIDTH, HEAD_WIDTH)
        self.company = nn.Linear(WIDTH, HEAD_WIDTH, bias=False)
        self.placing = nn.Embedding(PLACINGS, HEAD_WIDTH)
        self.plain = nn.Linear(WIDTH, 4)
        self.aimed = nn.Linear(HEAD_WIDTH, 4, bias=False)
        nn.init.normal_(self.placing.weight, std=0.2)

    def forward(self, states: Tensor, ids: Tensor, own: Tensor, placing: Tensor) -> tuple[Tensor, Tensor]:
        company = (own[..., None] * states).sum(1) / own.sum(1, keepdim=True).clamp(min=1)
        hidden = torch.relu(self.piece(states) + self.company(company)[:, None] + self.placing(placing))
        out = self.plain(states) + self.aimed(hidden)
        # Names and markers get no attention, so that the whole result lies on words.
        attention = out[..., 3].masked_fill(ids <= COMPANY, -1e4).softmax(1)
        return (attention[..., None] * out[..., :3]).sum(1), attention

    def answer(self, lessons: Sequence[Lesson], states: Tensor) -> Answers:
        asked = [(row, question) for row, lesson in enumerate(lessons) for question in lesson.questions]
        own = np.zeros((len(asked), states.shape[1]), np.float32)
        placing = np.zeros(own.shape, np.int64)
        for index, (row, question) in enumerate(asked):
            own[index, question.own] = 1
            placing[index, : len(lessons[row].ids)] = placings(lessons[row].ids, question.own)
        rows = [row for row, _ in asked]
        ids = padded_ids(lessons)[rows]
        return Answers(states, *self(states[rows], ids, torch.from_numpy(own), torch.from_numpy(placing)))


class Network(nn.Module):
    def __init__(self, vocabulary_size: int, layers: int) -> None:
        super().__init__()
        config = BertConfig(
            vocab_size=vocabulary_size,
            hidden_size=WIDTH,
            num_hidden_layers=layers,
            num_attention_heads=12,
            intermediate_size=4 * WIDTH,
            # Drawing dropout masks is slow on a CPU.
            hidden_dropout_prob=0.0,
            attention_probs_dropout_prob=0.0,
            pad_token_id=PAD,
        )
        self.encoder = BertModel(config, add_pooling_layer=False)
        self.encoder.embeddings.word_embeddings.sparse = True
        self.head = Head()

    @classmethod
    def load(cls, path: Path, layers: Sequence[int] | None = None) -> "Network":
        """Reads a checkpoint, keeping only the given layers if any are given."""
        weights = torch.load(path)
        depth = sum(name.endswith("attention.self.query.bias") for name in weights)
        network = cls(len(weights["encoder.embeddings.word_embeddings.weight"]), depth)
        network.load_state_dict(weights)
        if layers:
            network.encoder.encoder.layer = nn.ModuleList(network.encoder.encoder.layer[index] for index in layers)
        return network

    def save(self, path: Path) -> None:
        torch.save(self.state_dict(), path.with_suffix(".part"))
        path.with_suffix(".part").replace(path)

    def forward(self, lessons: Sequence[Lesson]) -> Answers:
        ids = padded_ids(lessons)
        states = self.encoder(input_ids=ids, attention_mask=ids != PAD).last_hidden_state
        return self.head.answer(lessons, states)


def padded_ids(lessons: Sequence[Lesson]) -> Tensor:
    return pad_sequence([torch.from_numpy(lesson.ids) for lesson in lessons], batch_first=True, padding_value=PAD)


def label_loss(lessons: Sequence[Lesson], logits: Tensor) -> Tensor:
    """The summed cross-entropy of the questions that have a label."""
    questions = [question for lesson in lessons for question in lesson.questions]
    labels = torch.tensor([-100 if question.label is None else question.label for question in questions])
    losses = nn.functional.cross_entropy(logits, labels, reduction="none", label_smoothing=0.03)
    return (losses * torch.tensor([question.weight for question in questions])).sum()


class Optimiser:
    """AdamW, with sparse updates of the word embeddings, which are most of the weights."""

    def __init__(self, network: Network) -> None:
        words = network.encoder.embeddings.word_embeddings.weight
        body = [weight for weight in network.encoder.parameters() if weight is not words]
        head = list(network.head.parameters())
        self._clipped = body + head
        self._dense = torch.optim.AdamW([{"params": body}, {"params": head}], betas=(0.9, 0.98), fused=True)
        self._sparse = torch.optim.SparseAdam([words])

    def step(self, loss: Tensor, rate: float) -> None:
        for group, factor in zip(self._dense.param_groups + self._sparse.param_groups, (1, 10, 5), strict=True):
            group["lr"] = rate * factor
        loss.backward()
        nn.utils.clip_grad_norm_(self._clipped, 2.0)
        for optimiser in (self._dense, self._sparse):
            optimiser.step()
            optimiser.zero_grad()
