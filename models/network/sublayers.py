"""Self-attention, attention to the source, and the feed-forward block."""

import math
from dataclasses import dataclass, field

import torch
from torch import Tensor, nn

from models.network import kernels
from models.network.dropout import Dropout
from models.network.positions import rotate
from models.protocol import Settings


@dataclass
class Cache:
    """Keys and values kept between decoding steps, as (2, length, rows, heads, size)."""

    source: dict[nn.Module, Tensor] = field(default_factory=dict)
    target: dict[nn.Module, Tensor] = field(default_factory=dict)
    filled: int = 0
    """How much of each `target` entry earlier steps wrote. The rest is room to grow."""

    def extend(self, owner: nn.Module, keys: Tensor, values: Tensor) -> Tensor:
        end = self.filled + len(keys)
        stored = self.target.get(owner)
        if stored is None or end > stored.shape[1]:
            grown = values.new_empty(2, 2 * end, *values.shape[1:])
            if stored is not None:
                grown[:, : self.filled] = stored[:, : self.filled]
            stored = self.target[owner] = grown
        stored[0, self.filled : end], stored[1, self.filled : end] = keys, values
        return stored[:, :end]

    def keep_rows(self, rows: Tensor) -> None:
        for entries in (self.source, self.target):
            for owner, stored in entries.items():
                entries[owner] = stored.index_select(2, rows)


@dataclass(kw_only=True)
class Context:
    """What the sublayers of one pass through a stack have in common."""

    rows: int
    bias: Tensor
    rotation: tuple[Tensor, Tensor] | None = None
    source: Tensor | None = None
    source_bias: Tensor | None = None
    cache: Cache | None = None


def _linear(inputs: int, outputs: int, deviation: float) -> nn.Linear:
    linear = nn.Linear(inputs, outputs)
    nn.init.normal_(linear.weight, std=deviation)
    nn.init.zeros_(linear.bias)
    return linear


def _attention_linear(settings: Settings, parts: int) -> nn.Linear:
    """Several square projections as one matrix, each initialized as if it stood alone."""
    fans = (5 if settings.init == "small" else 2) * settings.width
    return _linear(settings.width, parts * settings.width, math.sqrt(2 / fans))


class Attention(nn.Module):
    def __init__(self, settings: Settings, dropout: Dropout, typical_length: int) -> None:
        super().__init__()
        self.heads, self.head_size = settings.heads, settings.width // settings.heads
        self.dropout = dropout
        self.output = _attention_linear(settings, 1)
        self.g = None
        if settings.attention == "qknorm":
            self.g = nn.Parameter(torch.tensor(math.log2(typical_length**2 - typical_length)))

    def split(self, projected: Tensor, rows: int, parts: int) -> tuple[Tensor, ...]:
        """A fused projection's outputs are ordered by head, then by part."""
        return projected.view(-1, rows, self.heads, parts, self.head_size).unbind(3)

    def normalized(self, keys: Tensor) -> Tensor:
        return keys if self.g is None else kernels.to_length(keys, 1.0)

    def mix(self, queries: Tensor, keys: Tensor, values: Tensor, bias: Tensor) -> Tensor:
        scale = self.head_size**-0.5
        if self.g is not None:
            queries, scale = kernels.to_length(queries, self.g), 1.0
        mixed = kernels.attend(queries, keys, values, bias, scale, self.dropout)
        return self.output.forward(mixed.reshape(-1, self.heads * self.head_size))


class SelfAttention(Attention):
    def __init__(self, settings: Settings, dropout: Dropout, typical_length: int) -> None:
        super().__init__(settings, dropout, typical_length)
        self.query_key_value = _attention_linear(settings, 3)

    def forward(self, x: Tensor, context: Context) -> Tensor:
        queries, keys, values = self.split(self.query_key_value(x), context.rows, 3)
        if context.rotation is not None:
            queries, keys = rotate(queries, *context.rotation), rotate(keys, *context.rotation)
        keys = self.normalized(keys)
        if context.cache is not None:
            keys, values = context.cache.extend(self, keys, values)
        return self.mix(queries, keys, values, context.bias)


class SourceAttention(Attention):
    def __init__(self, settings: Settings, dropout: Dropout, typical_length: int) -> None:
        super().__init__(settings, dropout, typical_length)
        self.query = _attention_linear(settings, 1)
        self.key_value = _attention_linear(settings, 2)

    def forward(self, x: Tensor, context: Context) -> Tensor:
        assert context.source_bias is not None
        if context.cache is not None and self in context.cache.source:
            keys, values = context.cache.source[self]
        else:
            keys, values = self.split(self.key_value(context.source), context.rows, 2)
            keys = self.normalized(keys)
            if context.cache is not None:
                context.cache.source[self] = torch.stack((keys.to(values.dtype), values))
        queries = self.query(x).view(-1, context.rows, self.heads, self.head_size)
        return self.mix(queries, keys, values, context.source_bias)


class FeedForward(nn.Module):
    def __init__(self, settings: Settings, dropout: Dropout) -> None:
        super().__init__()
        inner = settings.feed_forward or 4 * settings.width
        deviation = math.sqrt(2 / (settings.width + inner))
        self.dropout = dropout
        self.expand = _linear(settings.width, inner, deviation)
        self.output = _linear(inner, settings.width, deviation)

    def forward(self, x: Tensor, _: Context) -> Tensor:
        return self.output.forward(kernels.relu_dropped(self.expand(x), self.dropout))
