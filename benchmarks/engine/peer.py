"""Drives a checkout of github.com/tnq177/transformers_without_tears, unpatched.

It batches, trains and decodes with its own code, on the engine's subwords.
"""

import importlib
import logging
import math
import os
import sys
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from models.data.vocabulary import END, UNKNOWN, Ids
from models.network.sublayers import FeedForward, SelfAttention, SourceAttention
from models.network.transformer import Transformer
from models.translation.task import Translation

PAIR = "source2target"
# The peer numbers padding 0 and its start token 1. Our ids follow, which puts END and UNKNOWN
# where it expects them.
START, SHIFT = 1, 2


class Peer:
    """The paper's own trainer and decoder, imported from `checkout`."""

    def __init__(
        self, task: Translation, seed: int, device: str, checkout: Path, scratch: Path
    ) -> None:
        self.task = task
        if device == "cpu":
            # The peer has no option for its device, and takes a card whenever torch finds one.
            os.environ["CUDA_VISIBLE_DEVICES"] = ""
        sys.dont_write_bytecode = True  # Leave no __pycache__ in the user's checkout.
        sys.path.insert(0, str(checkout))
        configurations, model, data_manager, controller = map(
            importlib.import_module, ("configurations", "model", "data_manager", "controller")
        )
        torch.manual_seed(seed)
        np.random.seed(seed)
        self._write_data(scratch)
        options = Namespace(**configurations.base() | self._options(scratch))
        self.data = data_manager.DataManager(options)
        self.data.load_data()
        self.controller = controller.Controller(options, model.Transformer(options), self.data)
        if (chosen := self.controller.device.type) != device:
            raise RuntimeError(f"The peer chose {chosen}, and the benchmark is on {device}.")

    def step(self, step: int) -> int:
        before = self.controller.stats["words"]
        self.controller.run_log(step + 1, 1)
        return int(self.controller.stats["words"] - before)

    def dev_loss(self) -> float:
        self.controller.eval_ppl()
        return math.log(self.controller.stats[PAIR]["dev_ppls"][-1])

    @torch.no_grad()
    def translate(self) -> list[list[int]]:
        self.controller.model.eval()
        batches = self.data.translate_data[PAIR]
        best, _ = self.controller._translate(
            batches["src_batches"], batches["sorted_idxs"], 0, 1, self.data.logit_masks["target"]
        )
        return [[int(word) - SHIFT for word in line.split()] for line in best]

    def take_weights(self, ours: Transformer) -> None:
        """Load our model's weights, so that both decoders do the same search."""
        table, outputs = ours.embeddings[0], ours.sizes.outputs
        bias = torch.zeros(SHIFT + len(table))
        bias[SHIFT : SHIFT + outputs] = ours.output_bias
        bias[SHIFT + UNKNOWN] = -1e9  # Our search never outputs it.
        state = {
            "word_embedding": torch.cat((table[[END] * SHIFT], table)),
            "lang_embedding": torch.zeros(2, table.shape[1]),
            "out_bias": bias,
        }
        for name, stack in (("encoder", ours.encoder), ("decoder", ours.decoder)):
            assert stack is not None
            for index, norm in enumerate([*stack.norms, stack.final_norm]):
                assert norm is not None
                for key, value in norm.state_dict().items():
                    state[f"{name}.scales.{index}.{'scale' if key == 'g' else key}"] = value
            for index, sublayer in enumerate(stack.sublayers):
                layer = index * ours.settings.layers // len(stack.sublayers)
                for key, value in _renamed(sublayer, layer).items():
                    state[f"{name}.{key}"] = value
        self.controller.model.load_state_dict(state)

    def _options(self, scratch: Path) -> dict[str, object]:
        settings = self.task.settings
        assert settings.learning_rate is not None
        return {
            "embed_dim": settings.width,
            "ff_dim": settings.feed_forward or 4 * settings.width,
            "num_enc_layers": settings.layers,
            "num_dec_layers": settings.layers,
            "num_heads": settings.heads,
            "scnorm": settings.norm == "scalenorm",
            "fix_norm": settings.fixnorm,
            "lr_scheduler": importlib.import_module("all_constants").ORG_WU,
            "warmup_steps": settings.warmup_steps,
            "lr_scale": settings.learning_rate * math.sqrt(settings.width * settings.warmup_steps),
            "batch_size": settings.batch_tokens,
            **dict.fromkeys(("dropout", "att_dropout", "ff_dropout"), settings.dropout),
            "word_dropout": settings.word_dropout,
            "label_smoothing": settings.label_smoothing,
            "joint_vocab_size": SHIFT + self.task.sizes.vocabulary,
            "lang_vocab_size": 2,
            "pairs": PAIR,
            "data_dir": str(scratch),
            "log_freq": 100,
            "logger": logging.getLogger("peer"),
        }

    def _write_data(self, folder: Path) -> None:
        """Write the files that the peer's preprocessing would, with each subword as its id."""
        task, ids = self.task, np.arange(SHIFT + self.task.sizes.vocabulary)
        (folder / PAIR).mkdir(parents=True)
        (folder / "lang.vocab").write_text("source 0\ntarget 1\n")
        (folder / "vocab.joint").write_text("".join(f"{each} {each}\n" for each in ids))
        mask = ((ids >= SHIFT) & (ids < SHIFT + task.sizes.outputs)).astype(np.uint8)
        for side in ("source", "target"):
            np.save(folder / f"mask.{side}.npy", mask)
        splits: dict[str, tuple[Sequence[Ids], Sequence[Ids]]] = {
            "train": (task.train.sources, task.train.targets),
            "dev": (task.sources["dev"], task.targets["dev"]),
        }
        for split, (sources, targets) in splits.items():
            sides = {
                "source": [(each + SHIFT).tolist() for each in sources],
                "target": [[START, *(each[:-1] + SHIFT).tolist()] for each in targets],
            }
            for side, rows in sides.items():
                np.save(folder / PAIR / f"{split}.{side}.npy", np.array(rows, dtype=object))
        # It prepares one file for decoding, under this name.
        lines = [" ".join(map(str, each[:-1] + SHIFT)) for each in task.sources["test"]]
        (folder / PAIR / "dev.source.bpe").write_text("\n".join(lines))


def _renamed(sublayer: torch.nn.Module, layer: int) -> dict[str, Tensor]:
    if isinstance(sublayer, FeedForward):
        return {
            f"ffs.{layer}.{name}.{key}": value
            for name, linear in (("in_proj", sublayer.expand), ("out_proj", sublayer.output))
            for key, value in linear.state_dict().items()
        }
    if isinstance(sublayer, SelfAttention):
        name, linears = "atts", [sublayer.query_key_value, sublayer.output]
    else:
        assert isinstance(sublayer, SourceAttention)
        name, linears = "cross_atts", [sublayer.query, sublayer.key_value, sublayer.output]
    return {
        f"{name}.{layer}.weights": torch.cat([each.weight for each in linears]),
        f"{name}.{layer}.biases": torch.cat([each.bias for each in linears]),
    }
