import pytest
import torch

from models import card_probe


def test_the_probes_kernels_run_and_a_wrong_answer_fails_it(monkeypatch):
    card_probe.run_kernels("cpu")
    monkeypatch.setattr(torch.Tensor, "relu", torch.Tensor.tanh)
    with pytest.raises(ArithmeticError):
        card_probe.run_kernels("cpu")


@pytest.mark.skipif(torch.cuda.is_available(), reason="torch can use a card here")
def test_where_torch_has_no_card_the_probe_fails_with_one_line():
    with pytest.raises(SystemExit, match=r"^[^\n]*(CUDA|NVIDIA)[^\n]*$"):
        card_probe.main()
