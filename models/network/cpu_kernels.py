"""The CPU forms of the operations in `kernels`, with their backward passes written out."""

from typing import Any

import torch
from torch import Tensor
from torch.autograd import Function

from models.network.dropout import Dropout, masked
from models.network.layout import Layout

Gradients = tuple[Tensor | None, ...]

# The logits of this many tokens stay in cache from the matmul that makes them to the last use.
_LOSS_ROWS = 256
# So do this many hidden units of the feed-forward block, through the passes between its matmuls.
_HIDDEN_UNITS = 2**17


def _linear(x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    """Faster than addmm, which first copies the bias to memory that is not yet in cache."""
    return torch.mm(x, weight.T).add_(bias)


def _scaled_bmm(a: Tensor, b: Tensor, scale: float) -> Tensor:
    return a.new_empty(*a.shape[:2], b.shape[2]).baddbmm_(a, b, beta=0, alpha=scale)


class DroppedSum(Function):
    """Computes residual + dropout(update), and writes it over `update`."""

    @staticmethod
    def forward(ctx: Any, update: Tensor, residual: Tensor, dropout: Dropout) -> Tensor:
        ctx.mask, ctx.scale = dropout.mask(*update.shape), dropout.scale
        ctx.mark_dirty(update)
        masked(update, ctx.mask, out=update)
        return torch.add(residual, update, alpha=ctx.scale, out=update)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Gradients:
        for_update = masked(gradient, ctx.mask, out=torch.empty_like(gradient)).mul_(ctx.scale)
        return for_update, gradient if ctx.needs_input_grad[1] else None, None


class ProjectToHeads(Function):
    """Stacked square linear layers, each split into heads while its output is still in cache."""

    @staticmethod
    def forward(
        ctx: Any, x: Tensor, weight: Tensor, bias: Tensor, layout: Layout
    ) -> tuple[Tensor, ...]:
        ctx.layout = layout
        ctx.save_for_backward(x, weight)
        parts = zip(torch.split(weight, x.shape[1]), torch.split(bias, x.shape[1]), strict=True)
        return tuple(layout.to_heads(_linear(x, *part)).contiguous() for part in parts)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> Gradients:
        x, weight = ctx.saved_tensors
        for_x, for_weight = torch.empty_like(x), torch.empty_like(weight)
        for_bias, width = weight.new_empty(len(weight)), x.shape[1]
        for index, gradient in enumerate(gradients):
            by_token = ctx.layout.from_heads(gradient)
            part = slice(index * width, (index + 1) * width)
            torch.sum(by_token, 0, out=for_bias[part])
            torch.mm(by_token.T, x, out=for_weight[part])
            for_x.addmm_(by_token, weight[part], beta=min(index, 1))
        return for_x, for_weight, for_bias, None


class ProjectFromHeads(Function):
    """Joins the heads and applies a linear layer."""

    @staticmethod
    def forward(ctx: Any, heads: Tensor, weight: Tensor, bias: Tensor, layout: Layout) -> Tensor:
        x = layout.from_heads(heads)
        ctx.layout = layout
        ctx.save_for_backward(x, weight)
        return _linear(x, weight, bias)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Gradients:
        x, weight = ctx.saved_tensors
        for_bias, for_weight = gradient.sum(0), gradient.T @ x
        for_heads = ctx.layout.zero_padding_(ctx.layout.to_heads(gradient @ weight))
        return for_heads, for_weight, for_bias, None


class FeedForward(Function):
    """Linear, ReLU, dropout, linear.

    It saves no dropout mask: a hidden unit's gradient passes exactly where the unit is positive.
    """

    @staticmethod
    def forward(
        ctx: Any,
        x: Tensor,
        expand: Tensor,
        expand_bias: Tensor,
        output: Tensor,
        output_bias: Tensor,
        dropout: Dropout,
    ) -> Tensor:
        hidden = x @ expand.T
        mask = dropout.mask(*hidden.shape) if dropout.active else None
        ctx.scale = dropout.scale if dropout.active else 1.0
        rows = max(1, _HIDDEN_UNITS // len(expand))
        for start in range(0, len(x), rows):
            units = hidden[start : start + rows].add_(expand_bias).relu_()
            if mask is not None:
                masked(units, mask[start : start + rows], out=units)
        if mask is not None:
            output = output * ctx.scale  # Cheaper than scaling the hidden units.
        ctx.save_for_backward(x, hidden, expand, output)
        return _linear(hidden, output, output_bias)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Gradients:
        x, hidden, expand, output = ctx.saved_tensors
        for_output_bias, for_output = gradient.sum(0), (gradient.T @ hidden).mul_(ctx.scale)
        passed = gradient @ output
        torch.ops.aten.threshold_backward.grad_input(passed, hidden, 0, grad_input=passed)
        return passed @ expand, passed.T @ x, passed.sum(0), for_output, for_output_bias, None


class ToLength(Function):
    """Scales each vector so that its first `measured` features have the L2 norm `length`."""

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


class Attend(Function):
    """Scaled dot-product attention, with an additive bias and dropout on the weights."""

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
        ctx.scale, ctx.shapes = scale, (queries.shape, keys.shape, bias.shape)
        queries, keys, values = (x.flatten(0, 1) for x in (queries, keys, values))
        scores = torch.bmm(queries, keys.mT)
        by_row = scores.view(*ctx.shapes[0][:3], -1)
        torch.add(bias, by_row, alpha=scale, out=by_row)
        weights = kept = scores.softmax(-1)
        ctx.mask, ctx.kept_scale = None, 1.0
        if dropout.active:
            ctx.mask, ctx.kept_scale = dropout.mask(*weights.shape), dropout.scale
            kept = masked(weights, ctx.mask, out=scores)
        ctx.save_for_backward(queries, keys, values, weights)
        return _scaled_bmm(kept, values, ctx.kept_scale).view(ctx.shapes[0])

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Gradients:
        queries, keys, values, weights = ctx.saved_tensors
        query_shape, key_shape, bias_shape = ctx.shapes
        gradient = gradient.flatten(0, 1)
        for_weights = _scaled_bmm(gradient, values.mT, ctx.kept_scale)
        if ctx.mask is not None:
            masked(for_weights, ctx.mask, out=for_weights)
        for_scores = torch._softmax_backward_data(for_weights, weights, -1, weights.dtype)
        kept = weights if ctx.mask is None else masked(weights, ctx.mask, out=for_weights)
        for_values = _scaled_bmm(kept.mT, gradient, ctx.kept_scale).view(key_shape)
        for_bias = None
        if ctx.needs_input_grad[3]:
            for_bias = for_scores.view(*query_shape[:3], -1).sum_to_size(bias_shape)
        for_queries = _scaled_bmm(for_scores, keys, ctx.scale).view(query_shape)
        for_keys = _scaled_bmm(for_scores.mT, queries, ctx.scale).view(key_shape)
        return for_queries, for_keys, for_values, for_bias, None, None


class OutputLoss(Function):
    """Logits, loss and their gradients in one pass, which never holds a whole batch's logits."""

    @staticmethod
    def forward(
        ctx: Any, hidden: Tensor, weight: Tensor, bias: Tensor, labels: Tensor, smoothing: float
    ) -> tuple[Tensor, Tensor]:
        for_hidden, for_weight, for_bias = (torch.zeros_like(x) for x in (hidden, weight, bias))
        plain, uniform = hidden.new_zeros(()), hidden.new_zeros(())
        on_label = hidden.new_full((_LOSS_ROWS, 1), smoothing - 1)
        for rows in torch.split((labels >= 0).nonzero()[:, 0], _LOSS_ROWS):
            states, wanted = hidden.index_select(0, rows), labels[rows, None]
            logits = _linear(states, weight, bias)
            log_probabilities = torch.log_softmax(logits, -1, out=logits)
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
