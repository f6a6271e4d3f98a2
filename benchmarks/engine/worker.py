"""One run of one implementation, in a process of its own that the benchmark calls into."""

import time
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

from benchmarks.engine.implementations import Engine, Implementation, Plain
from benchmarks.engine.peer import Peer
from benchmarks.measuring import peak_gigabytes
from models.data.batching import lengths_of
from models.network.transformer import Transformer
from models.protocol import Settings
from models.translation.task import Translation

_MATMUL_SIDE = 1024


@dataclass(frozen=True, kw_only=True)
class Setup:
    """The model settings, corpus and device that all of the benchmark's runs share."""

    settings: Settings
    corpus: dict[str, Any]
    device: str
    peer: Path | None
    scratch: Path


class Worker:
    """One run of one implementation, with the methods that the benchmark times."""

    def __init__(self, setup: Setup, name: str, threads: int, seed: int) -> None:
        warnings.filterwarnings("ignore", "enable_nested_tensor is True")
        torch.set_num_threads(threads)
        self.setup, self.steps = setup, 0
        self.task = task = Translation(setup.settings, setup.corpus)
        self.implementation: Implementation
        if name == "peer":
            assert setup.peer is not None
            scratch = setup.scratch / f"{threads}-{seed}"
            self.implementation = Peer(task, seed, setup.device, setup.peer, scratch)
        else:
            self.implementation = (Plain if name == "plain" else Engine)(task, seed, setup.device)

    def train_for(self, seconds: float) -> float:
        """Target tokens a second."""
        tokens, started = 0, time.perf_counter()
        while time.perf_counter() - started < seconds:
            tokens += self.implementation.step(self.steps)
            self.steps += 1
        if self.setup.device == "cuda":
            torch.cuda.synchronize()
        return tokens / (time.perf_counter() - started)

    def steps_taken(self) -> int:
        return self.steps

    def loss_after(self, steps: int) -> float:
        while self.steps < steps:
            self.implementation.step(self.steps)
            self.steps += 1
        return self.implementation.dev_loss()

    def weights(self) -> dict[str, Any]:
        assert isinstance(self.implementation, Engine)
        state = self.implementation.learner.model.state_dict()
        return {name: tensor.cpu().numpy() for name, tensor in state.items()}

    def take_weights(self, weights: dict[str, Any]) -> None:
        state = {name: torch.from_numpy(array) for name, array in weights.items()}
        if isinstance(self.implementation, Engine):
            self.implementation.learner.model.load_state_dict(state)
            return
        assert isinstance(self.implementation, Peer)
        model = Transformer(self.setup.settings, self.task.sizes).requires_grad_(False)
        model.load_state_dict(state)
        self.implementation.take_weights(model)

    def translate(self) -> tuple[float, list[list[int]]]:
        """Sentences a second over the test set, and the hypotheses."""
        assert isinstance(self.implementation, Engine | Peer)
        started = time.perf_counter()
        hypotheses = self.implementation.translate()
        return len(hypotheses) / (time.perf_counter() - started), hypotheses

    def matmul_limit(self, seconds: float) -> float:
        """Target tokens a second, if a step were only its linear layers, at peak and unpadded."""
        square = torch.randn(_MATMUL_SIDE, _MATMUL_SIDE)
        product, count, started = torch.empty_like(square), 0, time.perf_counter()
        while time.perf_counter() - started < seconds:
            torch.mm(square, square, out=product)
            count += 1
        multiplications = count * _MATMUL_SIDE**3 / (time.perf_counter() - started)

        settings, train = self.setup.settings, self.task.train
        attention = 4 * settings.width**2
        feed_forward = 2 * settings.width * (settings.feed_forward or 4 * settings.width)
        # The keys and values of attention to the source are computed for each source token.
        per_token = settings.layers * (1.5 * attention + feed_forward)
        source_share = float(lengths_of(train.sources).sum() / lengths_of(train.targets).sum())
        forward = per_token * (1 + source_share) + settings.width * self.task.sizes.outputs
        return multiplications / (3 * forward)

    def peak_gigabytes(self) -> float:
        return peak_gigabytes()


_workers: list[Worker] = []


def start(setup: Setup, name: str, threads: int, seed: int) -> None:
    _workers.append(Worker(setup, name, threads, seed))


def call(method: str, *arguments: object) -> Any:
    return getattr(_workers[0], method)(*arguments)
