"""The papers' formulas, one sentence and one head at a time. Shares only weights with the model."""

import math
from bisect import bisect_right

import torch

from models.data.vocabulary import END

# The first distance of each of T5's buckets.
BOTH_WAYS = [*range(8), 8, 12, 16, 23, 32, 46, 64, 91]
ONE_WAY = [*range(16), 16, 19, 21, 24, 27, 31, 35, 40, 46, 52, 59, 67, 77, 87, 99, 113]
THREE_ALIBI_SLOPES = [2**-4, 2**-8, 2**-2]


def t5_bucket(offset, causal):
    if causal:
        return bisect_right(ONE_WAY, max(-offset, 0)) - 1
    return bisect_right(BOTH_WAYS, abs(offset)) - 1 + (16 if offset > 0 else 0)


def unit(x):
    return x / x.norm(dim=-1, keepdim=True)


def normalize(settings, norm, x):
    if settings.norm == "layernorm":
        centred = x - x.mean(-1, keepdim=True)
        deviation = (centred.square().mean(-1, keepdim=True) + 1e-5).sqrt()
        return centred / deviation * norm.weight + norm.bias
    if "scalenorm" in settings.norm:
        return norm.g * unit(x)
    count = math.ceil(settings.width / 16) if settings.norm == "prmsnorm" else settings.width
    return x / x[:, :count].square().mean(-1, keepdim=True).sqrt() * norm.weight


def projection(linear, heads, head, part=0):
    """One head's weight and bias for one part of a fused projection."""
    size = linear.in_features // heads
    first = part * linear.in_features + head * size
    return linear.weight[first : first + size], linear.bias[first : first + size]


def turned(x):
    half = x.shape[1] // 2
    angles = [[m * 10_000 ** (-i / half) for i in range(half)] for m in range(len(x))]
    z = torch.complex(x[:, :half], x[:, half:]) * torch.exp(1j * x.new_tensor(angles))
    return torch.cat((z.real, z.imag), 1)


def attend(settings, stack, block, x, memory, causal):
    outputs = []
    for head in range(settings.heads):
        if memory is None:
            parts = [(x, block.query_key_value, part) for part in range(3)]
        else:
            parts = [(x, block.query, 0), *((memory, block.key_value, part) for part in (0, 1))]
        q, k, v = (
            torch.nn.functional.linear(states, *projection(linear, settings.heads, head, part))
            for states, linear, part in parts
        )
        if memory is None and settings.positions == "rotary":
            q, k = turned(q), turned(k)
        if settings.attention == "qknorm":
            scores = block.g * unit(q) @ unit(k).T
        else:
            scores = q @ k.T / math.sqrt(q.shape[1])
        if memory is None:
            offsets = [[j - i for j in range(len(x))] for i in range(len(x))]
            if settings.positions == "relative":
                buckets = torch.tensor([[t5_bucket(n, causal) for n in row] for row in offsets])
                scores = scores + stack.distance_bias.table[buckets, head]
            if settings.positions == "alibi":
                scores = scores - THREE_ALIBI_SLOPES[head] * x.new_tensor(offsets).abs()
        weights = scores.exp().tril() if causal and memory is None else scores.exp()
        outputs.append(weights / weights.sum(1, keepdim=True) @ v)
    return block.output(torch.cat(outputs, 1))


def run_stack(settings, stack, x, memory, causal):
    kinds = ["self", "feed"] if memory is None else ["self", "source", "feed"]
    for kind, block, norm in zip(
        kinds * settings.layers, stack.sublayers, stack.norms, strict=True
    ):
        h = normalize(settings, norm, x) if settings.placement == "pre" else x
        if kind == "feed":
            x = x + block.output(block.expand(h).clamp(min=0))
        else:
            x = x + attend(settings, stack, block, h, memory if kind == "source" else None, causal)
        if settings.placement == "post":
            x = normalize(settings, norm, x)
    return normalize(settings, stack.final_norm, x) if settings.placement == "pre" else x


def sinusoid(position, width):
    return [
        (math.cos if i % 2 else math.sin)(position / 10_000 ** (2 * (i // 2) / width))
        for i in range(width)
    ]


def embed(model, table, ids):
    width = model.settings.width
    x = table[list(ids)] * math.sqrt(width)
    if model.settings.positions == "sinusoidal":
        return x + x.new_tensor([sinusoid(position, width) for position in range(len(ids))])
    if model.settings.positions == "learned":
        return x + model.position_table[: len(ids)] * math.sqrt(width)
    return x


def log_probabilities(model, source, prefix):
    """Of the token after the start, and after each token of `prefix`."""
    settings, memory = model.settings, None
    tables = [unit(each) if settings.fixnorm else each for each in model.embeddings]
    if settings.tied_embeddings:
        tables *= 3
    if source is not None:
        memory = run_stack(settings, model.encoder, embed(model, tables[0], source), None, False)
    x = run_stack(settings, model.decoder, embed(model, tables[-2], [END, *prefix]), memory, True)
    logits = (x @ tables[-1].T)[:, : model.sizes.outputs] + model.output_bias
    return logits - logits.exp().sum(1, keepdim=True).log()


def summed_loss(model, source, target):
    smoothing, outputs = model.settings.label_smoothing, model.sizes.outputs
    wanted = torch.eye(outputs, dtype=torch.float64)[list(target)] * (1 - smoothing)
    return -((wanted + smoothing / outputs) * log_probabilities(model, source, target[:-1])).sum()
