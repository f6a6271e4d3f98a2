"""Runs real kernels on the one visible card. If they fail, its last line of output says why.

torch counts any card that the driver lists, even if the driver is too old for it or it has no
kernels for the card's architecture. Only running one shows that the card can be used.
"""

import sys


def run_kernels(device: str) -> None:
    """Use torch's own kernels and cuBLAS's, forwards and backwards, and wait for the answer."""
    import torch

    weights = torch.ones(8, 8, device=device, requires_grad=True)
    (gradient,) = torch.autograd.grad((weights @ weights).relu().sum(), weights)
    if gradient.sum().item() != 2 * 8**3:
        raise ArithmeticError("a matrix product gave a wrong answer")


def main() -> None:
    try:
        run_kernels("cuda")
    except Exception as error:
        # After its first sentence, torch's message goes on with links and advice on debugging.
        first_line = str(error).strip().partition("\n")[0]
        sys.exit(first_line.partition(". ")[0].removesuffix(".") or type(error).__name__)


if __name__ == "__main__":
    main()
