"""Self-attention, attention to the source, and the feed-forward block."""

import math
from dataclasses import dataclass, field

import torch
from torch import Tensor, nn

from models.network import kernels
from models.network.dropout import Dropout
from models.network.layout import Layout
from models.network.positions import rotate
from models.protocol import Settings

# The cache grows by this many decoding steps at a time.
_SPARE_STEPS = 16


@dataclass
class Cache:
    """Keys and values kept between decoding steps, as (2, rows, heads, length, size)."""

    source: dict[nn.Module, Tensor] = field(default_factory=dict)
    target: dict[nn.Module, Tensor] = field(default_factory=dict)
    filled: int = 0
    """How much of each `target` entry earlier steps wrote. The rest is room to grow."""

    def extend(self, owner: nn.Module, keys: Tensor, values: Tensor) -> Tensor:
        rows, heads, added, size = values.shape
        start, end = self.filled, self.filled + added
        stored = self.target.get(owner)
        if stored is None or end > stored.shape[3]:
            grown = values.new_empty(2, rows, heads, end + _SPARE_STEPS * added, size)
            if stored is not None:
                grown[..., :start, :] = stored[..., :start, :]
            stored = self.target[owner] = grown
        stored[0, ..., start:end, :], stored[1, ..., start:end, :] = keys, values
        return stored[..., :end, :]

    def keep_rows(self, rows: Tensor) -> None:
        for entries in (self.source, self.target):
            for owner, stored in entries.items():
                entries[owner] = stored.index_select(1, rows)


@dataclass(kw_only=True)
class Source:
    """The encoder's output, with the layout and padding mask that the decoder needs to read it."""

    states: Tensor
    layout: Layout
    bias: Tensor


@dataclass(kw_only=True)
class Context:
    """The inputs that all sublayers share during one pass through a stack."""

    layout: Layout
    bias: Tensor
    rotation: tuple[Tensor, Tensor] | None = None
    source: Source | None = None
    cache: Cache | None = None


def _linear(inputs: int, outputs: int, deviation: float) -> nn.Linear:
    linear = nn.Linear(inputs, outputs)
    nn.init.normal_(linear.weight, std=deviation)
    nn.init.zeros_(linear.bias)
    return linear


def _attention_linear(settings: Settings, parts: int) -> nn.Linear:
    """Several square projections as one matrix, initialized as separate ones would be."""
    fans = (5 if settings.init == "small" else 2) * settings.width
    return _linear(settings.width, parts * settings.width, math.sqrt(2 / fans))


class Attention(nn.Module):
    """Base class of multi-head attention: scaled dot product or QKNorm, then the output layer."""

    def __init__(self, settings: Settings, dropout: Dropout, typical_length: int) -> None:
        super().__init__()
        self.head_size = settings.width // settings.heads
        self.dropout = dropout
        self.output = _attention_linear(settings, 1)
        self.g = None
        if settings.attention == "qknorm":
            self.g = nn.Parameter(torch.tensor(math.log2(typical_length**2 - typical_length)))

    def normalized(self, keys: Tensor) -> Tensor:
        return keys if self.g is None else kernels.to_length(keys, 1.0)

    def mix(
        self, queries: Tensor, keys: Tensor, values: Tensor, bias: Tensor, layout: Layout
    ) -> Tensor:
        scale = self.head_size**-0.5
        if self.g is not None:
            queries, scale = kernels.to_length(queries, self.g), 1.0
        mixed = kernels.attend(queries, keys, values, bias, scale, self.dropout)
        return kernels.project_from_heads(mixed, self.output, layout)


class SelfAttention(Attention):
    """Attention of a sequence to itself, with rotary positions and a decoding cache if given."""

    def __init__(self, settings: Settings, dropout: Dropout, typical_length: int) -> None:
        super().__init__(settings, dropout, typical_length)
        self.query_key_value = _attention_linear(settings, 3)

    def forward(self, x: Tensor, context: Context) -> Tensor:
        queries, keys, values = kernels.project_to_heads(x, self.query_key_value, context.layout)
        if context.rotation is not None:
            queries, keys = rotate(queries, *context.rotation), rotate(keys, *context.rotation)
        keys = self.normalized(keys)
        if context.cache is not None:
            keys, values = context.cache.extend(self, keys, values)
        return self.mix(queries, keys, values, context.bias, context.layout)


class SourceAttention(Attention):
    """Cross-attention from the decoder to the encoder's output."""

    def __init__(self, settings: Settings, dropout: Dropout, typical_length: int) -> None:
        super().__init__(settings, dropout, typical_length)
        self.query = _attention_linear(settings, 1)
        self.key_value = _attention_linear(settings, 2)

    def forward(self, x: Tensor, context: Context) -> Tensor:
        source = context.source
        assert source is not None
        if context.cache is not None and self in context.cache.source:
            keys, values = context.cache.source[self]
        else:
            keys, values = kernels.project_to_heads(source.states, self.key_value, source.layout)
            keys = self.normalized(keys)
            if context.cache is not None:
                context.cache.source[self] = torch.stack((keys.to(values.dtype), values))
        (queries,) = kernels.project_to_heads(x, self.query, context.layout)
        return self.mix(queries, keys, values, source.bias, context.layout)


class FeedForward(nn.Module):
    """Two linear layers, with ReLU and dropout between them."""

    def __init__(self, settings: Settings, dropout: Dropout) -> None:
        super().__init__()
        inner = settings.feed_forward or 4 * settings.width
        deviation = math.sqrt(2 / (settings.width + inner))
        self.dropout = dropout
        self.expand = _linear(settings.width, inner, deviation)
        self.output = _linear(inner, settings.width, deviation)

    def forward(self, x: Tensor, _: Context) -> Tensor:
        return kernels.feed_forward(x, self.expand, self.output, self.dropout)
