from dataclasses import replace

import pytest
import torch

from models.data.batching import Batch
from models.training.device import prepare
from models.training.step import Learner
from tasks.runs.cards import detected_names, look_up
from tests.models.support import (
    CPU,
    SIZES,
    SMALL,
    TECHNIQUES,
    assert_near_in_bf16,
    finals,
    label,
    make_job,
    random_batch,
    run,
    segments,
)

pytestmark = pytest.mark.gpu


@pytest.mark.parametrize("technique", TECHNIQUES, ids=label)
def test_replayed_graphs_give_the_cpus_gradients(technique):
    settings = replace(SMALL, **technique)
    cpu, card = (Learner(settings, SIZES, 1, device) for device in (CPU, prepare("cuda")))
    short = Batch.of(segments([3, 4]), segments([4, 2]))
    for step, batch in enumerate([random_batch(0), short, random_batch(5), short]):
        for learner in (cpu, card):
            learner.step(batch, step, 0.0)
        assert_near_in_bf16(cpu.optimizer, card.optimizer.gradient.cpu(), cpu.optimizer.gradient)
    assert card.loss_sum.item() == pytest.approx(cpu.loss_sum.item(), rel=0.02)


def test_a_step_never_waits_for_the_card_and_draws_fresh_dropout():
    learner, losses = Learner(replace(SMALL, dropout=0.3), SIZES, 1, prepare("cuda")), []
    learner.step(random_batch(), 0, 0.0)
    torch.cuda.set_sync_debug_mode("error")
    try:
        for step in (1, 2):
            learner.loss_sum.zero_()
            learner.step(random_batch(), step, 0.0)
            losses.append(learner.loss_sum.clone())
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert losses[0] != losses[1]


def test_really_running_out_of_memory_halves_the_micro_batch():
    settings = replace(SMALL, width=192, feed_forward=8192, batch_tokens=64_000)
    batch = Batch.of(segments([16] * 4000), segments([16] * 4000, 1))
    learner = Learner(settings, SIZES, 1, prepare("cuda"))
    torch.cuda.empty_cache()
    allowed = torch.cuda.memory_reserved() + 2**30
    torch.cuda.set_per_process_memory_fraction(allowed / torch.cuda.mem_get_info()[1])
    try:
        learner.step(batch, 0, 0.001)
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert learner.micro_batches > 1
    assert learner.loss_sum.isfinite()


def test_a_whole_run_learns_on_the_card(toy_corpus, tmp_path):
    result = run(make_job(toy_corpus, tmp_path, device="cuda", steps=300))
    assert (result.status, result.device) == ("completed", torch.cuda.get_device_name())
    assert finals(result)["bleu", "test"].value > 80


def test_the_probe_passes_a_real_card_and_finds_it_again_by_its_uuid():
    (card,) = look_up(detected_names()[:1], with_kernel=True)
    (again,) = look_up([card.name], with_kernel=False)
    assert card.uuid and (card.problem, again.uuid) == (None, card.uuid)
