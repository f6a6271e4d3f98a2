"""Dropout masks from one random byte a feature, which costs a fraction of torch's on the CPU."""

import math

import numpy as np
from numpy.typing import NDArray
from torch import Tensor, nn

Mask = NDArray[np.uint8]
"""0 where a feature is dropped, and 1 where it is kept."""

_LEVELS = 2**16


class Dropout(nn.Module):
    """Draws dropout masks for a whole model. The trainer replaces `random` at every step."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = min(round(rate * _LEVELS), _LEVELS - 1) / _LEVELS
        self.scale = 1 / (1 - self.rate)
        self.random = np.random.default_rng(0)
        # A byte gives the rate rounded down to 256ths. The rest comes from dropping a Poisson
        # number of random positions, which leaves each feature independent of the others.
        self._threshold = math.floor(self.rate * 256)
        self._extra_drops_per_feature = math.log((1 - self._threshold / 256) / (1 - self.rate))

    @property
    def active(self) -> bool:
        return self.training and self.rate > 0

    def mask(self, *shape: int) -> Mask:
        """A new mask. The caller multiplies the kept features by `scale`."""
        count = math.prod(shape)
        draws = self.random.bit_generator.random_raw(-(-count // 8)).view(np.uint8)[:count]
        kept: Mask = (draws >= self._threshold).view(np.uint8)
        extra = self.random.poisson(count * self._extra_drops_per_feature)
        kept[self.random.integers(count, size=extra)] = 0
        return kept.reshape(shape)


def masked(x: Tensor, mask: Mask, *, out: Tensor) -> Tensor:
    """Write x * mask to `out`, which may be `x`."""
    # For a mask of bytes, numpy is faster than torch.
    np.multiply(x.detach().numpy(), mask, out=out.detach().numpy())
    return out
