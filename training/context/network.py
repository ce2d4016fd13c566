"""The encoder and its heads, in PyTorch. The teacher and the shipped encoders differ only in size."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from tickerstorm.text.context.layout import PLACINGS, placings
from tickerstorm.text.context.pieces import COMPANY, PAD
from tickerstorm.text.worth.logits import IMPORTANCES, OUTPUTS
from training.context.batches import CutLesson
from training.lessons import LABELS

HEADS = 12
HEAD_WIDTH = 128
POSITIONS = 128
EPSILON = 1e-12


class Layer(nn.Module):
    """One layer of BERT, with no dropout, since drawing its masks is slow on a CPU."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.attend = nn.Linear(width, 3 * width)
        self.mix, self.mix_norm = nn.Linear(width, width), nn.LayerNorm(width, EPSILON)
        self.widen = nn.Linear(width, 4 * width)
        self.narrow, self.narrow_norm = nn.Linear(4 * width, width), nn.LayerNorm(width, EPSILON)

    def forward(self, states: Tensor, padding: Tensor) -> Tensor:
        texts, length, width = states.shape
        query, key, value = self.attend(states).view(texts, length, 3, HEADS, -1).permute(2, 0, 3, 1, 4)
        # Matrices this small are multiplied faster in 32 bits.
        with torch.autocast("cpu", enabled=False):
            scores = query.float() @ key.float().transpose(2, 3) * (width // HEADS) ** -0.5 + padding
            attended = (scores.softmax(3) @ value.float()).transpose(1, 2).reshape(states.shape)
        states = self.mix_norm(states + self.mix(attended))
        return self.narrow_norm(states + self.narrow(nn.functional.gelu(self.widen(states))))


class TrainedHead(nn.Module):
    """Gives each word its logits and a share of the attention, both depending on the company asked about."""

    def __init__(self, width: int, logits: int, heeds_names: bool) -> None:
        super().__init__()
        self.last_unheeded = -1 if heeds_names else COMPANY
        self.piece = nn.Linear(width, HEAD_WIDTH)
        self.company = nn.Linear(width, HEAD_WIDTH, bias=False)
        self.placing = nn.Embedding(PLACINGS, HEAD_WIDTH)
        self.plain = nn.Linear(width, logits + 1)
        self.aimed = nn.Linear(HEAD_WIDTH, logits + 1, bias=False)
        nn.init.normal_(self.placing.weight, std=0.2)

    def forward(self, ids: Tensor, states: Tensor, rows: Tensor, share: Tensor, placing: Tensor) -> Tensor:
        company = self.company((share * states.index_select(0, rows)).sum(1))
        hidden = self.piece(states).index_select(0, rows) + company[:, None] + self.placing(placing)
        out = self.plain(states).index_select(0, rows) + self.aimed(torch.relu(hidden))
        attention = out[..., -1].masked_fill((ids[rows] <= self.last_unheeded) | (ids[rows] == PAD), -1e4).softmax(1)
        return (attention[..., None] * out[..., :-1]).sum(1)


class Network(nn.Module):
    def __init__(self, pieces: int, width: int, depth: int) -> None:
        super().__init__()
        self.pieces = nn.Embedding(pieces, width, sparse=True)
        self.positions = nn.Parameter(torch.zeros(POSITIONS, width))
        self.norm = nn.LayerNorm(width, EPSILON)
        self.layers = nn.ModuleList(Layer(width) for _ in range(depth))
        # Names and markers get none of the sentiment's attention, so that the whole of it lies on words.
        self.sentiment = TrainedHead(width, len(LABELS), heeds_names=False)
        self.worth = TrainedHead(width, len(OUTPUTS), heeds_names=True)

    def forward(self, lessons: Sequence[CutLesson]) -> tuple[Tensor, Tensor, Tensor]:
        """The logits of sentiment, importance and event, for each question of each lesson in turn."""
        ids = pad_sequence([torch.from_numpy(lesson.ids) for lesson in lessons], batch_first=True, padding_value=PAD)
        padding = (ids == PAD)[:, None, None] * -1e4
        states = self.norm(self.pieces(ids) + self.positions[: ids.shape[1]])
        # Four times as fast where the processor has 16-bit instructions, and far slower where it has not.
        with torch.autocast("cpu", torch.bfloat16, enabled=torch.cpu._is_avx512_bf16_supported()):
            for layer in self.layers:
                states = layer(states, padding)
        asked = _asked(lessons, ids.shape[1])
        sentiment, worth = (head(ids, states.float(), *asked) for head in (self.sentiment, self.worth))
        return sentiment, worth[:, : len(IMPORTANCES)], worth[:, len(IMPORTANCES) :]


def _asked(lessons: Sequence[CutLesson], length: int) -> tuple[Tensor, Tensor, Tensor]:
    """For each question: its lesson, each piece's share in its company, and each piece's placing."""
    asked = [(row, own) for row, lesson in enumerate(lessons) for _, own in lesson.questions]
    share = np.zeros((len(asked), length, 1), np.float32)
    placing = np.zeros(share.shape[:2], np.int64)
    for index, (row, own) in enumerate(asked):
        share[index, own] = 1 / max(1, len(own))
        placing[index, : len(lessons[row].ids)] = placings(lessons[row].ids, own)
    return torch.tensor([row for row, _ in asked]), torch.from_numpy(share), torch.from_numpy(placing)
