"""Reshapes activations between (tokens, width) for linear layers and heads for attention."""

import numpy as np
import torch
from torch import Tensor


class Layout:
    """Treats every position of a (rows, length) batch as a token, so shapes stay fixed."""

    def __init__(self, rows: int, heads: int) -> None:
        self.rows, self.heads = rows, heads

    def pack(self, cells: Tensor) -> Tensor:
        """(rows, length) to (tokens)."""
        return cells.flatten()

    def to_heads(self, x: Tensor) -> Tensor:
        """(tokens, width) to (rows, heads, length, size)."""
        return x.view(self.rows, len(x) // self.rows, self.heads, -1).transpose(1, 2)

    def from_heads(self, x: Tensor) -> Tensor:
        """(rows, heads, length, size) to (tokens, width)."""
        return x.transpose(1, 2).flatten(2).flatten(0, 1)

    def zero_padding_(self, x: Tensor) -> Tensor:
        """Zero the positions that `to_heads` added, in place."""
        return x


class PackedLayout(Layout):
    """Leaves padding out of the tokens. It serves the CPU kernels, and passes no gradients.

    `to_heads` fills the padding with copies of a real vector, which attention's masks hide.
    """

    def __init__(self, real: Tensor, heads: int) -> None:
        super().__init__(len(real), heads)
        self._length = real.shape[1]
        self._row, self._position = real.nonzero().T
        # For each head-sized vector, its index in the other layout, in both directions.
        first = self._row * heads * self._length + self._position
        self._for_tokens = (first[:, None] + torch.arange(heads) * self._length).flatten()
        for_heads = torch.full((heads * real.numel(),), -1)
        for_heads.scatter_(0, self._for_tokens, torch.arange(len(self._for_tokens)))
        self._padding = (for_heads < 0).nonzero()[:, 0]
        self._for_heads = for_heads.clamp_min_(0)

    def pack(self, cells: Tensor) -> Tensor:
        return cells[self._row, self._position]

    def to_heads(self, x: Tensor) -> Tensor:
        vectors = _take_rows(x.reshape(len(self._for_tokens), -1), self._for_heads)
        return vectors.view(self.rows, self.heads, self._length, -1)

    def from_heads(self, x: Tensor) -> Tensor:
        vectors = _take_rows(x.reshape(len(self._for_heads), -1), self._for_tokens)
        return vectors.view(len(self._row), -1)

    def zero_padding_(self, x: Tensor) -> Tensor:
        x.view(len(self._for_heads), -1).index_fill_(0, self._padding, 0)
        return x


def _take_rows(x: Tensor, rows: Tensor) -> Tensor:
    """index_select, in two thirds of its time for short rows."""
    taken = x.new_empty(len(rows), x.shape[1])
    # In its default mode, numpy writes to a buffer first.
    np.take(x.detach().numpy(), rows.numpy(), axis=0, out=taken.numpy(), mode="clip")
    return taken
