import os
import sys
from types import SimpleNamespace
from unittest.mock import MagicMock

import pytest
import torch

from benchmarks.engine.peer import Peer


@pytest.fixture
def peer_beside_a_card(monkeypatch, tmp_path):
    """Makes a peer that chooses its device as the paper's code does, on a machine with a card."""

    def controller(*_):
        return SimpleNamespace(
            device=torch.device("cuda:0" if torch.cuda.is_available() else "cpu")
        )

    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0")
    monkeypatch.setattr(
        torch.cuda, "is_available", lambda: os.environ["CUDA_VISIBLE_DEVICES"] != ""
    )
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", sys.dont_write_bytecode)
    for name in ("configurations", "model", "data_manager", "controller"):
        monkeypatch.setitem(sys.modules, name, MagicMock(base=dict, Controller=controller))
    monkeypatch.setattr(Peer, "_write_data", lambda *_: None)
    monkeypatch.setattr(Peer, "_options", lambda *_: {})
    return lambda device: Peer(None, 1, device, tmp_path, tmp_path)


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_the_peer_trains_on_the_device_that_was_asked_for(peer_beside_a_card, device):
    assert peer_beside_a_card(device).controller.device.type == device


def test_a_peer_that_chose_another_device_is_not_timed(peer_beside_a_card, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(RuntimeError, match="chose cpu"):
        peer_beside_a_card("cuda")
