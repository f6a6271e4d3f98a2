"""The CPU forms of the operations in `kernels`, with their backward passes written out."""

from typing import Any

import torch
from torch import Tensor
from torch.autograd import Function

from models.network.dropout import Dropout

Gradients = tuple[Tensor | None, ...]

# The logits of this many tokens stay in cache from the matmul that makes them to the last use.
_LOSS_ROWS = 256


class MaskedSum(Function):
    @staticmethod
    def forward(ctx: Any, residual: Tensor, update: Tensor, mask: Tensor) -> Tensor:
        ctx.save_for_backward(mask)
        return torch.addcmul(residual, update, mask)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Gradients:
        return gradient, gradient * ctx.saved_tensors[0], None


class MaskedRelu(Function):
    """Keeps no mask: an output is positive exactly where its gradient passes."""

    @staticmethod
    def forward(ctx: Any, hidden: Tensor, mask: Tensor, scale: float) -> Tensor:
        ctx.mark_dirty(hidden)
        ctx.save_for_backward(hidden.relu_().mul_(mask))
        ctx.scale = scale
        return hidden

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Gradients:
        passed = torch.ops.aten.threshold_backward(gradient, ctx.saved_tensors[0], 0)
        return passed.mul_(ctx.scale), None, None


class ToLength(Function):
    @staticmethod
    def forward(
        ctx: Any, x: Tensor, length: Tensor | float, measured: int, epsilon: float
    ) -> Tensor:
        norm: Tensor = torch.linalg.vector_norm(x[..., :measured], dim=-1, keepdim=True)
        inverse = norm.square_().add_(epsilon**2).rsqrt_()
        factor = inverse * length
        ctx.save_for_backward(x, inverse, factor)
        ctx.measured = measured
        return x * factor

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Gradients:
        x, inverse, factor = ctx.saved_tensors
        along = (gradient * x).sum(-1, keepdim=True).mul_(inverse)
        for_length = along.sum() if ctx.needs_input_grad[1] else None
        for_x = gradient * factor
        pull = along.mul_(inverse).mul_(factor).neg_()
        for_x[..., : ctx.measured].addcmul_(x[..., : ctx.measured], pull)
        return for_x, for_length, None, None


def _by_head(x: Tensor) -> Tensor:
    """(length, rows, heads, size) as (rows * heads, length, size)."""
    return x.flatten(1, 2).transpose(0, 1)


def _by_position(x: Tensor, rows: int) -> Tensor:
    return torch.unflatten(x.transpose(0, 1), 1, (rows, -1))


class Attend(Function):
    @staticmethod
    def forward(
        ctx: Any,
        queries: Tensor,
        keys: Tensor,
        values: Tensor,
        bias: Tensor,
        scale: float,
        dropout: Dropout,
    ) -> Tensor:
        rows = queries.shape[1]
        queries, keys, values = _by_head(queries), _by_head(keys), _by_head(values)
        scores = torch.unflatten(torch.bmm(queries, keys.mT), 0, (rows, -1))
        weights = torch.add(bias, scores, alpha=scale, out=scores).flatten(0, 1).softmax(-1)
        kept = dropout.mask(weights).mul_(weights) if dropout.active else weights
        ctx.save_for_backward(queries, keys, values, weights, kept)
        ctx.scale, ctx.bias_shape = scale, bias.shape
        return _by_position(torch.bmm(kept, values), rows).contiguous()

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Gradients:
        queries, keys, values, weights, kept = ctx.saved_tensors
        rows = gradient.shape[1]
        gradient = _by_head(gradient)
        for_values = torch.bmm(kept.mT, gradient)
        for_scores = torch.bmm(gradient, values.mT).mul_(kept)
        for_scores.addcmul_(weights, for_scores.sum(-1, keepdim=True), value=-1)
        for_bias = None
        if ctx.needs_input_grad[3]:
            by_row = torch.unflatten(for_scores, 0, (rows, -1))
            for_bias = by_row.sum_to_size(ctx.bias_shape).clone()
        for_scores.mul_(ctx.scale)
        return (
            _by_position(torch.bmm(for_scores, keys), rows),
            _by_position(torch.bmm(for_scores.mT, queries), rows),
            _by_position(for_values, rows),
            for_bias,
            None,
            None,
        )


class OutputLoss(Function):
    """Logits, loss and their gradients in one pass, which never holds a whole batch's logits."""

    @staticmethod
    def forward(
        ctx: Any, hidden: Tensor, weight: Tensor, bias: Tensor, labels: Tensor, smoothing: float
    ) -> tuple[Tensor, Tensor]:
        real = (labels >= 0).nonzero()[:, 0]
        for_hidden, for_weight, for_bias = (torch.zeros_like(x) for x in (hidden, weight, bias))
        plain, uniform = hidden.new_zeros(()), hidden.new_zeros(())
        on_label = hidden.new_full((_LOSS_ROWS, 1), smoothing - 1)
        for rows in torch.split(real, _LOSS_ROWS):
            states, wanted = hidden.index_select(0, rows), labels[rows, None]
            log_probabilities = torch.addmm(bias, states, weight.T).log_softmax(-1)
            plain -= log_probabilities.gather(1, wanted).sum()
            if smoothing:
                uniform -= log_probabilities.sum() / len(bias)
            for_logits = log_probabilities.exp_().scatter_add_(1, wanted, on_label)
            if smoothing:
                for_logits -= smoothing / len(bias)
            for_hidden.index_copy_(0, rows, for_logits @ weight)
            for_weight.addmm_(for_logits.T, states)
            for_bias += for_logits.sum(0)
        ctx.save_for_backward(for_hidden, for_weight, for_bias)
        ctx.mark_non_differentiable(plain)
        return (1 - smoothing) * plain + smoothing * uniform, plain

    @staticmethod
    def backward(ctx: Any, gradient: Tensor, _: Tensor) -> Gradients:
        return *(each * gradient for each in ctx.saved_tensors), None, None
