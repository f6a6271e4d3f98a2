import math
from dataclasses import replace

import pytest
import torch
from torch import nn
from torch.testing import assert_close

from models.data.batching import Batch
from models.data.vocabulary import PAD
from models.network import cpu_kernels, kernels, positions
from models.network.dropout import Dropout
from models.network.norms import RMSNorm
from models.network.sublayers import FeedForward, SelfAttention
from models.network.transformer import Transformer
from models.protocol import Settings
from models.training.device import move_batch
from tests.models import reference
from tests.models.support import (
    CPU,
    SIZES,
    TECHNIQUES,
    gradients_of,
    label,
    loss_and_gradients,
    random_batch,
    random_model,
    segments,
)


@pytest.mark.parametrize("has_source", [True, False], ids=["translation", "language_model"])
@pytest.mark.parametrize("technique", TECHNIQUES, ids=label)
def test_a_padded_batch_has_the_loss_and_gradients_of_the_formulas(
    technique, has_source, any_kernels
):
    model = random_model(replace(SIZES, has_source=has_source), **technique)
    sources, targets = segments([4, 13], 1), segments([12, 3], 2)
    expected = sum(
        reference.summed_loss(model, source if has_source else None, target)
        for source, target in zip(sources, targets, strict=True)
    )
    actual = loss_and_gradients(model, Batch.of(sources if has_source else None, targets))
    assert_close(actual, (expected, gradients_of(expected, model)), rtol=1e-5, atol=1e-6)


def copy_into_torch(ours, theirs):
    for layer, first in zip(theirs.layers, (0, len(ours.sublayers) // 2), strict=True):
        blocks = ours.sublayers[first : first + len(ours.sublayers) // 2]
        for index, block in enumerate(blocks):
            setattr(layer, f"norm{index + 1}", ours.norms[first + index])
            if isinstance(block, FeedForward):
                layer.linear1, layer.linear2 = block.expand, block.output
                continue
            if isinstance(block, SelfAttention):
                attention, linears = layer.self_attn, [block.query_key_value]
            else:
                attention, linears = layer.multihead_attn, [block.query, block.key_value]
            attention.in_proj_weight = nn.Parameter(torch.cat([each.weight for each in linears]))
            attention.in_proj_bias = nn.Parameter(torch.cat([each.bias for each in linears]))
            attention.out_proj = block.output
    theirs.norm = ours.final_norm


@pytest.mark.filterwarnings("ignore:enable_nested_tensor")
@pytest.mark.parametrize("placement", ["pre", "post"])
def test_equals_torchs_transformer_with_the_same_weights(placement):
    model = random_model(placement=placement)
    theirs = nn.Transformer(24, 3, 2, 2, 20, 0.0, batch_first=True, norm_first=placement == "pre")
    copy_into_torch(model.encoder, theirs.encoder)
    copy_into_torch(model.decoder, theirs.decoder)
    source, inputs, labels = move_batch(random_batch(), CPU)
    embedded = [
        torch.stack([reference.embed(model, model.embeddings[0], row) for row in ids.tolist()])
        for ids in (source, inputs)
    ]
    expected = theirs(
        *embedded,
        tgt_mask=torch.ones(10, 10, dtype=torch.bool).triu(1),
        src_key_padding_mask=source == PAD,
        memory_key_padding_mask=source == PAD,
    )
    actual = model.states(source, inputs, model.tables(), model.layout(labels))
    assert_close(actual[labels.flatten() != PAD], expected[labels != PAD])


def test_rmsnorm_equals_torchs_and_leaves_zero_alone(any_kernels):
    x = torch.cat((torch.randn(5, 8), torch.zeros(1, 8)))
    assert_close(RMSNorm(8)(x), nn.RMSNorm(8, eps=1e-12)(x))


@pytest.mark.parametrize(("init", "attention_variance"), [("xavier", 2 / 512), ("small", 2 / 1280)])
def test_initial_deviations(init, attention_variance):
    model = Transformer(Settings(layers=1, width=256, init=init), replace(SIZES, vocabulary=500))
    assert model.embeddings[0].std().item() == pytest.approx(1 / 16, rel=0.02)
    for block in [*model.encoder.sublayers, *model.decoder.sublayers]:
        variance = 2 / (256 + 1024) if isinstance(block, FeedForward) else attention_variance
        for linear in (each for each in block.children() if isinstance(each, nn.Linear)):
            assert linear.weight.std().item() == pytest.approx(math.sqrt(variance), rel=0.02)
            assert not linear.bias.any()


def test_initial_gains_and_fixnorm_embeddings():
    settings = Settings(width=64, norm="scalenorm", attention="qknorm", fixnorm=True)
    model = Transformer(settings, replace(SIZES, typical_length=72))
    assert {norm.g.item() for norm in model.decoder.norms} == {8.0}
    assert model.decoder.sublayers[1].g.item() == pytest.approx(12.3197, abs=1e-4)
    assert 0.0099 < model.embeddings[0].abs().max() <= 0.01


@pytest.mark.parametrize("causal", [True, False])
def test_relative_buckets_are_t5s(causal):
    bias = positions.RelativeBias(Settings(heads=1), causal=causal)
    offsets = range(-300, 300)
    expected = bias.table[[reference.t5_bucket(offset, causal) for offset in offsets], 0]
    assert torch.equal(bias(torch.tensor([offsets]))[0, 0], expected)


def test_alibi_slopes_are_the_papers():
    assert positions.alibi_slopes(8) == [1 / 2**n for n in range(1, 9)]
    assert positions.alibi_slopes(16) == pytest.approx([2 ** (-n / 2) for n in range(1, 17)])


# 0.003 is below a byte's resolution, and 0.5 needs nothing finer than a byte.
@pytest.mark.parametrize("rate", [0.003, 0.3, 0.5])
def test_dropout_masks_are_unbiased_independent_and_fresh(rate):
    dropout, ones = Dropout(rate), torch.ones(1001, 999)
    first, second = (kernels.drop(ones, dropout).flatten() for _ in range(2))
    assert first.unique().tolist() == pytest.approx([0, 1 / (1 - rate)], rel=1e-4)

    def assert_share(dropped, expected):
        four_deviations = 4 * math.sqrt(expected / len(dropped))
        assert dropped.float().mean().item() == pytest.approx(expected, abs=four_deviations)

    assert_share(first == 0, rate)
    for other in (second, first.roll(1), first.roll(8)):
        assert_share((first == 0) & (other == 0), rate**2)


def test_dropout_acts_only_in_training(any_kernels):
    tensors = move_batch(random_batch(), CPU)
    without, model = random_model()(*tensors)[1], random_model(dropout=0.3)
    assert model(*tensors)[1] != without
    assert model.eval()(*tensors)[1] == without


def attention_formula(q, k, v, bias, mask):
    weights = (q @ k.mT * 0.5 + bias).softmax(-1)
    return weights * mask(weights) @ v


def feed_forward_formula(x, expand, expand_bias, output, output_bias, mask):
    hidden = (x @ expand.T + expand_bias).relu()
    return hidden * mask(hidden) @ output.T + output_bias


@pytest.mark.parametrize(
    ("shapes", "kernel", "formula"),
    [
        ([(6, 5)], kernels.drop, lambda x, mask: x * mask(x)),
        (
            [(6, 5)] * 2,
            lambda x, y, dropout: kernels.add_dropped(x, y.clone(), dropout),
            lambda x, y, mask: x + y * mask(y),
        ),
        (
            [(350, 5), (400, 5), (400,), (5, 400), (5,)],
            cpu_kernels.FeedForward.apply,
            feed_forward_formula,
        ),
        (
            [(2, 2, 3, 4), (2, 2, 5, 4), (2, 2, 5, 4), (2, 3, 5)],
            lambda q, k, v, bias, dropout: kernels.attend(q, k, v, bias, 0.5, dropout),
            attention_formula,
        ),
    ],
    ids=["input", "residual", "feed_forward", "attention"],
)
def test_cpu_kernels_dropout_gradients_equal_autograds(shapes, kernel, formula):
    torch.manual_seed(0)
    inputs = [torch.randn(shape, dtype=torch.float64, requires_grad=True) for shape in shapes]
    same = Dropout(0.4)
    actual = kernel(*inputs, Dropout(0.4))
    expected = formula(*inputs, lambda x: torch.from_numpy(same.mask(*x.shape) * same.scale))
    upstream = torch.randn_like(expected)
    assert_close(actual, expected)
    assert_close(*(torch.autograd.grad(each, inputs, upstream) for each in (actual, expected)))


def test_the_output_loss_equals_torchs_across_chunks(any_kernels):
    torch.manual_seed(0)
    hidden, weight, bias = inputs = [
        torch.randn(shape, dtype=torch.float64, requires_grad=True)
        for shape in ((700, 6), (11, 6), (11,))
    ]
    labels = torch.randint(PAD, 11, (700,))
    expected = [
        nn.CrossEntropyLoss(ignore_index=PAD, reduction="sum", label_smoothing=smoothing)(
            hidden @ weight.T + bias, labels
        )
        for smoothing in (0.1, 0.0)
    ]
    actual = kernels.summed_loss(hidden, weight, bias, labels, 0.1)
    assert_close(list(actual), expected)
    assert_close(*(torch.autograd.grad(3 * each[0], inputs) for each in (actual, expected)))
