"""Times the engine beside a plain PyTorch loop and, given a checkout, the paper's own code.

Each implementation's runs stay alive in their processes and are timed in alternating rounds, so
that a noisy machine slows them equally. A ratio is the median of the rounds' ratios.
"""

import argparse
import json
import multiprocessing
import tempfile
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from statistics import mean, median
from typing import Any

import torch

from benchmarks.engine import worker
from benchmarks.engine.cpu_load import retry_if_cpu_busy
from benchmarks.engine.worker import Setup
from models.protocol import Settings
from models.training.device import describe
from tasks.project.corpora.preparation import identify_corpus, prepare_corpus
from tasks.project.layout import SETTINGS_FILE, Project
from tasks.project.problems import InputError
from tasks.project.studies import CorpusChoice

CORPUS = "multi30k-de-en"
CORES = 2
RUNS_SHARING_A_CARD = 3
TURN_SECONDS = 3.0
DECODING_ROUNDS = 3

CPU_SHAPE = Settings(
    layers=4,
    width=128,
    subwords=2000,
    batch_tokens=2048,
    init="small",
    dropout=0.1,
    label_smoothing=0.1,
    learning_rate=3e-3,
    warmup_steps=50,
)
# Nguyen and Salazar's model for Galician to English.
CUDA_SHAPE = replace(
    CPU_SHAPE, width=512, subwords=3000, batch_tokens=4096, dropout=0.4, learning_rate=5e-4
)


class WorkerGroup:
    """Parallel runs of one implementation, each in its own process and with its own seed."""

    def __init__(self, stack: ExitStack, setup: Setup, name: str, runs: int, threads: int) -> None:
        self.name, self.runs, self.threads = name, runs, threads
        self.label = f"{name}, {runs} × {threads}"
        spawn = multiprocessing.get_context("spawn")
        self._pools = [stack.enter_context(ProcessPoolExecutor(1, spawn)) for _ in range(runs)]
        starting = [
            pool.submit(worker.start, setup, name, threads, seed)
            for seed, pool in enumerate(self._pools, 1)
        ]
        for each in starting:
            each.result()

    def call(self, method: str, *arguments: object) -> list[Any]:
        calls = [pool.submit(worker.call, method, *arguments) for pool in self._pools]
        return [each.result() for each in calls]

    def timed(self, method: str, *arguments: object) -> list[Any]:
        return retry_if_cpu_busy(lambda: self.call(method, *arguments), CORES)


Rounds = dict[WorkerGroup, list[float]]


def ratio(ours: list[float], theirs: list[float]) -> float:
    return median(a / b for a, b in zip(ours, theirs, strict=True))


def show(title: str, rounds: Rounds) -> None:
    print(f"\n{title}: median (lowest to highest), runs × threads")
    for group, rates in rounds.items():
        print(f"  {group.label:18}{median(rates):9,.0f}  ({min(rates):,.0f} to {max(rates):,.0f})")


def time_training(groups: list[WorkerGroup], rounds: int, device: str) -> Rounds:
    for group in groups:
        # On a card, long enough to capture the graph of each common shape.
        group.call("train_for", TURN_SECONDS * (0.5 if device == "cpu" else 5))
    rates: Rounds = {group: [] for group in groups}
    limits = []
    for turn in range(rounds):
        for group in groups[:: -1 if turn % 2 else 1]:
            rates[group].append(sum(group.timed("train_for", TURN_SECONDS)))
        if device == "cpu":
            limits.append(sum(groups[0].timed("matmul_limit", TURN_SECONDS / 4)))
    show("Training, target tokens/s", rates)
    if limits:
        share = ratio(rates[groups[0]], limits)
        print(f"  {'matmul limit':18}{median(limits):9,.0f}  remeasure reaches {share:.0%} of it")
    return rates


def compare_learning(groups: list[WorkerGroup], steps: int) -> None:
    steps = max(steps, *(taken for group in groups for taken in group.call("steps_taken")))
    print(f"\nDev loss after {steps} steps, by seed")
    for group in groups:
        losses = "  ".join(f"{loss:.3f}" for loss in group.call("loss_after", steps))
        print(f"  {group.name:18}{losses}", flush=True)


def time_decoding(groups: list[WorkerGroup]) -> Rounds:
    weights = groups[0].call("weights")[0]
    for group in groups:
        group.call("take_weights", weights)
    rates: Rounds = {group: [] for group in groups}
    outputs = {}
    for _ in range(DECODING_ROUNDS):
        for group in groups:
            results = group.timed("translate")
            rates[group].append(sum(rate for rate, _ in results))
            outputs[group.name] = results[0][1]
    show("Beam-4 decoding with the same weights, sentences/s", rates)
    ours = outputs["remeasure"]
    print(f"  {len(ours)} hypotheses of {mean(map(len, ours)):.1f} subwords on average")
    if "peer" in outputs:
        same = sum(a == b for a, b in zip(ours, outputs["peer"], strict=True))
        print(f"  {same} of them equal the peer's")
    return rates


def best_ratio(rates: Rounds, other: str) -> str:
    """remeasure against `other`, each in the layout of runs and threads that suits it best."""
    layouts = [
        [each for group, each in rates.items() if group.name == name]
        for name in ("remeasure", other)
    ]
    if not all(layouts):
        return "not measured"
    ours, theirs = (max(each, key=median) for each in layouts)
    return f"{ratio(ours, theirs):.2f}"


def compare(setup: Setup, others: list[str], rounds: int, steps: int | None) -> None:
    """With no `steps`, only the speed of training is compared."""
    layouts = [(CORES, 1), (1, CORES)]
    if setup.device == "cuda":
        layouts = [(RUNS_SHARING_A_CARD, 1), (1, 1)]
    with ExitStack() as stack:
        groups = [
            WorkerGroup(stack, setup, name, runs, threads)
            for name in ("remeasure", *others)
            for runs, threads in layouts
            if name != "remeasure" or threads == 1  # The engine never uses more.
        ]
        training = time_training(groups, rounds, setup.device)
        decoding: Rounds = {}
        if steps is not None:
            compare_learning([group for group in groups if group.runs > 1], steps)
            decoding = time_decoding([group for group in groups if group.name != "plain"])
        print(f"\nPeak memory of a remeasure run: {max(groups[0].call('peak_gigabytes')):.2f} GB\n")
    print(f"train_vs_plain={best_ratio(training, 'plain')}")
    print(f"train_vs_peer={best_ratio(training, 'peer')}")
    print(f"decode_vs_peer={best_ratio(decoding, 'peer')}")


def fetch_corpus(folder: Path, scratch: Path) -> dict[str, Any]:
    """Multi30k, checked against its checksums."""
    (scratch / SETTINGS_FILE).write_text(f"corpora = {json.dumps(str(folder.resolve()))}")
    project = Project(scratch)
    corpus = identify_corpus(CorpusChoice(name=CORPUS), project, SETTINGS_FILE, as_text=True)
    return prepare_corpus(corpus, project)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--peer", type=Path, help="a checkout of tnq177/transformers_without_tears")
    add(
        "--corpora",
        type=Path,
        default=Path("../shared/corpora"),
        help=f"a folder that holds {CORPUS}/, which is downloaded otherwise (%(default)s)",
    )
    add("--device", choices=["cpu", "cuda"], default="cpu")
    add("--scalenorm", action="store_true", help="ScaleNorm and FixNorm in the engine and the peer")
    add("--rounds", type=int, default=7, help="timed turns at training for each implementation")
    add("--steps", type=int, default=200, help="updates before dev losses are compared")
    add("--training-only", action="store_true", help="compare neither dev losses nor decoding")
    add("--no-plain", action="store_true", help="leave the plain PyTorch loop out")
    options = parser.parse_args()
    if options.peer and not (options.peer / "controller.py").exists():
        parser.error(f"{options.peer} is not a checkout of tnq177/transformers_without_tears")
    if options.device == "cuda" and not torch.cuda.is_available():
        parser.error("torch finds no CUDA card")
    settings = CPU_SHAPE if options.device == "cpu" else CUDA_SHAPE
    if options.scalenorm:
        settings = replace(settings, norm="scalenorm", fixnorm=True)
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        try:
            corpus = fetch_corpus(options.corpora, scratch)
        except InputError as error:
            parser.error(f"{error}\nHere, --corpora names the folder that holds {CORPUS}/.")
        print(f"{corpus['name']} on {describe(torch.device(options.device))}", end=", ")
        print(f"torch {torch.__version__}", flush=True)
        setup = Setup(
            settings=settings,
            corpus=corpus,
            device=options.device,
            peer=options.peer,
            scratch=scratch,
        )
        others = ([] if options.no_plain else ["plain"]) + (["peer"] if options.peer else [])
        compare(setup, others, options.rounds, None if options.training_only else options.steps)


if __name__ == "__main__":
    main()
