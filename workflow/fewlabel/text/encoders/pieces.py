"""Texts as pieces of token ids that an encoder can read. A long text is read whole."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fewlabel.core import ragged
from fewlabel.text.encoders.pretrained import Pretrained


@dataclass
class Pieces:
    """The ids of each piece, and the pieces of each text."""

    ids: list[np.ndarray]
    bounds: np.ndarray

    @property
    def lengths(self) -> np.ndarray:
        """The number of tokens in each piece."""
        return np.array([len(piece) for piece in self.ids], np.int64)

    @property
    def text_lengths(self) -> np.ndarray:
        """The number of tokens in each text."""
        return ragged.reduce_runs(np.add, self.lengths, self.bounds)


class Splitter:
    """Cuts a text into equal pieces, each with the model's special tokens and prompt."""

    def __init__(self, model: Pretrained, max_tokens: int) -> None:
        from tokenizers import Tokenizer

        self.model, self.tokeniser = model, Tokenizer.from_str(model.tokeniser)
        self.tokeniser.no_padding()
        self.tokeniser.no_truncation()
        probe = self.tokeniser.encode("a")
        inside = np.flatnonzero([sequence is not None for sequence in probe.sequence_ids])
        self.prompt = self._ids([model.prompt.rstrip()])[0]
        self.head = [*probe.ids[: inside[0]], *self.prompt]
        self.tail = probe.ids[inside[-1] + 1 :]
        self.room = max(min(max_tokens, model.max_length) - len(self.head) - len(self.tail), 1)

    def _ids(self, texts: list[str]) -> list[list[int]]:
        # The tokeniser refuses half a character, which Python's strings can hold.
        texts = [text.encode("utf-8", "replace").decode() for text in texts]
        texts = [text.lower() for text in texts] if self.model.lower_case else texts
        return [self.tokeniser.encode(text, add_special_tokens=False).ids for text in texts]

    def split(self, texts: Sequence[str]) -> Pieces:
        """The pieces of these texts. Each has at least one."""
        pieces, counts = [], []
        for ids in self._ids([self.model.prompt + text.strip() for text in texts]):
            body = ids[len(self.prompt) :]
            counts.append(max(-(-len(body) // self.room), 1))
            for part in np.array_split(body, counts[-1]):
                pieces.append(np.array([*self.head, *part, *self.tail] or [0], np.int64))
        return Pieces(pieces, ragged.bounds_of(counts))
