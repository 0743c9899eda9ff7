"""A masked language model: how surprising each sentence's words are, and what it is about."""

import math
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy
from torch.nn.utils.rnn import pad_sequence

from pictale.arrays import Floats
from pictale.extractors.encoders.base import evenly, load_transformer
from pictale.runtime.pretrained import Pretrained

_PASSES = 3
"""Each pass hides every third token. To hide them one by one would take a pass for each."""
_LONGEST, _AT_ONCE = 126, 768
_tokenizing = threading.Lock()


@dataclass(frozen=True)
class Reading:
    surprisal: Floats
    """Of each token, in bits."""
    meanings: Floats
    """Sentences × width: the sum of their tokens' vectors, two thirds of the way up the model."""


class MaskedModel:
    def __init__(self, model: Pretrained, device: torch.device) -> None:
        self._tokenizer, self._device = model.tokenizer(), device
        self._model = load_transformer(model.folder, "AutoModelForMaskedLM").to(device).eval()
        self._marks = torch.tensor(self._tokenizer("")["input_ids"])
        self._wanted = threading.local()
        # Scoring the vocabulary costs as much as all the layers, so only hidden tokens get it.
        self._model.get_output_embeddings().register_forward_pre_hook(
            lambda _, inputs: inputs[0][self._wanted.places]
        )

    @torch.inference_mode()
    def read(self, sentences: Sequence[str]) -> Reading:
        """Each sentence is read by itself."""
        torch.set_num_threads(1)
        with _tokenizing:
            found = self._tokenizer(
                list(sentences), add_special_tokens=False, split_special_tokens=True
            )
        rows = [
            (index, piece, first)
            for index, tokens in enumerate(found["input_ids"])
            if tokens
            for piece in evenly(torch.tensor(tokens), _LONGEST)
            for first in range(min(_PASSES, len(piece)))
        ]
        meanings, nats = (
            torch.zeros(len(sentences), self._model.config.hidden_size),
            [torch.empty(0)],
        )
        for group in _groups(rows):
            owners, pieces, firsts = zip(*group, strict=True)
            surprisal, vectors = self._pass(pieces, firsts)
            nats.append(surprisal.cpu())
            meanings.index_add_(0, torch.tensor(owners), vectors.cpu())
        return Reading(torch.cat(nats).double().numpy() / math.log(2), meanings.double().numpy())

    def _pass(self, pieces: Sequence[Tensor], firsts: Sequence[int]) -> tuple[Tensor, Tensor]:
        marked = [torch.cat([self._marks[:1], piece, self._marks[1:]]) for piece in pieces]
        tokens = pad_sequence(marked, True, self._tokenizer.pad_token_id).to(self._device)
        places = torch.arange(tokens.shape[1], device=self._device) - 1
        lengths, first = (tokens.new_tensor(x)[:, None] for x in (list(map(len, pieces)), firsts))
        is_word = (places >= 0) & (places < lengths)
        self._wanted.places = hidden = is_word & (places % _PASSES == first)
        output = self._model(
            tokens.masked_fill(hidden, self._tokenizer.mask_token_id),
            attention_mask=(places <= lengths).long(),
            output_hidden_states=True,
        )
        layer = output.hidden_states[2 * len(output.hidden_states) // 3]
        surprisal = cross_entropy(output.logits, tokens[hidden], reduction="none")
        return surprisal, (layer * (is_word & ~hidden)[..., None]).sum(dim=1)


def _groups(rows: list[tuple[int, Tensor, int]]) -> Iterator[list[tuple[int, Tensor, int]]]:
    """Of similar length, so that little time goes on padding."""
    rows.sort(key=lambda row: -len(row[1]))
    while rows:
        longest = len(rows[0][1]) + 2
        count = sum(len(x[1]) + 2 >= 0.75 * longest for x in rows[: _AT_ONCE // longest])
        yield rows[:count]
        rows = rows[count:]
