"""The operations that decide a step's speed, each in two forms that give the same numbers.

A GPU has fused library kernels for them. The CPU has none, so there the backward passes are
written out to touch each activation as few times as they can.
"""

import math
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from models.network import cpu_kernels
from models.network.dropout import Dropout
from models.network.layout import Layout

# Keeps a zero vector at zero. It is far below any length that a trained model has.
EPSILON = 1e-5


def uses_cpu_kernels(tensor: Tensor) -> bool:
    """Whether to use our CPU kernels. Tests replace this to run the GPU's forms on the CPU."""
    return tensor.is_cpu


def _apply(function: Any, *arguments: object) -> Any:
    """torch leaves `Function.apply` untyped."""
    return function.apply(*arguments)


def drop(x: Tensor, dropout: Dropout) -> Tensor:
    if not dropout.active:
        return x
    if uses_cpu_kernels(x):
        return add_dropped(x.new_zeros(()), x.clone(), dropout)
    return functional.dropout(x, dropout.rate)


def add_dropped(residual: Tensor, update: Tensor, dropout: Dropout) -> Tensor:
    """residual + dropout(update), which may overwrite `update`."""
    if dropout.active and uses_cpu_kernels(update):
        total: Tensor = _apply(cpu_kernels.DroppedSum, update, residual, dropout)
        return total
    return residual + drop(update, dropout)


def project_to_heads(x: Tensor, linear: nn.Linear, layout: Layout) -> tuple[Tensor, ...]:
    """Apply stacked square projections. Each gives (rows, heads, length, size)."""
    if uses_cpu_kernels(x):
        return tuple(_apply(cpu_kernels.ProjectToHeads, x, linear.weight, linear.bias, layout))
    return tuple(map(layout.to_heads, linear(x).split(x.shape[1], 1)))


def project_from_heads(heads: Tensor, linear: nn.Linear, layout: Layout) -> Tensor:
    if uses_cpu_kernels(heads):
        x: Tensor = _apply(cpu_kernels.ProjectFromHeads, heads, linear.weight, linear.bias, layout)
        return x
    return linear.forward(layout.from_heads(heads))


def to_length(x: Tensor, length: Tensor | float, measured: int | None = None) -> Tensor:
    """Scale each vector so that its first `measured` features, or all, have this length."""
    width = x.shape[-1]
    measured = measured or width
    if uses_cpu_kernels(x):
        scaled: Tensor = _apply(cpu_kernels.ToLength, x, length, measured, EPSILON)
        return scaled
    if measured == width:
        return functional.rms_norm(x, (width,), eps=EPSILON**2 / width) * (
            length / math.sqrt(width)
        )
    squares = x[..., :measured].square().sum(-1, keepdim=True)
    return x * (length * torch.rsqrt(squares + EPSILON**2))


def feed_forward(x: Tensor, expand: nn.Linear, output: nn.Linear, dropout: Dropout) -> Tensor:
    if uses_cpu_kernels(x):
        weights = expand.weight, expand.bias, output.weight, output.bias
        result: Tensor = _apply(cpu_kernels.FeedForward, x, *weights, dropout)
        return result
    return output.forward(drop(expand(x).relu_(), dropout))


def attend(
    queries: Tensor, keys: Tensor, values: Tensor, bias: Tensor, scale: float, dropout: Dropout
) -> Tensor:
    """softmax(scale * q k + bias) v, for (rows, heads, length, size) in and out.

    `bias` broadcasts to (rows, heads, queries, keys).
    """
    if uses_cpu_kernels(queries):
        mixed: Tensor = _apply(cpu_kernels.Attend, queries, keys, values, bias, scale, dropout)
        return mixed
    return functional.scaled_dot_product_attention(
        queries.to(values.dtype),
        keys.to(values.dtype),
        values,
        attn_mask=bias.to(values.dtype).expand(*queries.shape[:3], -1),
        dropout_p=dropout.rate if dropout.active else 0.0,
        scale=scale,
    )


def logits(hidden: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    if uses_cpu_kernels(hidden):
        return functional.linear(hidden, weight, bias)
    # Tensor cores need a multiple of 8 outputs, which a masked vocabulary rarely has.
    spare = -len(bias) % 8
    padded = functional.pad(weight, (0, 0, 0, spare)), functional.pad(bias, (0, spare))
    return functional.linear(hidden, *padded)[:, : len(bias)].to(weight.dtype)


def summed_loss(
    hidden: Tensor, weight: Tensor, bias: Tensor, labels: Tensor, smoothing: float
) -> tuple[Tensor, Tensor]:
    """The smoothed loss to train on and the plain one to report. Negative labels are padding."""
    if uses_cpu_kernels(hidden) and hidden.requires_grad:
        smoothed, plain = _apply(cpu_kernels.OutputLoss, hidden, weight, bias, labels, smoothing)
        return smoothed, plain
    log_probabilities = logits(hidden, weight, bias).log_softmax(-1)
    real = labels >= 0
    plain = -(log_probabilities.gather(1, labels.clamp_min(0)[:, None])[:, 0] * real).sum()
    if not smoothing:
        return plain, plain.detach()
    uniform = -(log_probabilities.mean(-1) * real).sum()
    return (1 - smoothing) * plain + smoothing * uniform, plain.detach()
