"""The speed of training and decoding, beside a plain PyTorch loop and the paper's own code."""
