"""Dropout masks from 16-bit random numbers, which cost a fraction of torch's on the CPU."""

import numpy as np
import torch
from torch import Tensor, nn

_LEVELS = 2**16
# A mask for this many features is made and used without leaving the core's cache.
_CACHED_FEATURES = 2**16


class Dropout(nn.Module):
    """One is shared by a whole model. The trainer hands it a new `random` for every step."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self._threshold = min(round(rate * _LEVELS), _LEVELS - 1)
        self.rate = self._threshold / _LEVELS
        self.scale = 1 / (1 - self.rate)
        self.random = np.random.default_rng(0)

    @property
    def active(self) -> bool:
        return self.training and self.rate > 0

    def mask(self, like: Tensor) -> Tensor:
        """0 where a feature is dropped, and `scale` where it is kept."""
        return self._kept(like.numel()).view(like.shape).to(like.dtype).mul_(self.scale)

    def zero_(self, x: Tensor) -> None:
        """Drop features in place, and leave the scaling to the caller."""
        for part in torch.split(x.view(-1), _CACHED_FEATURES):
            part.mul_(self._kept(len(part)))

    def _kept(self, count: int) -> Tensor:
        draws = self.random.bit_generator.random_raw(-(-count // 4)).view(np.uint16)[:count]
        return torch.from_numpy((draws >= self._threshold).view(np.uint8))
