"""One Transformer for translation and language modelling.

Activations are (length * rows, width), position first. In that order every head of every row is
a strided view that a batched matmul takes as it is, so attention copies nothing on the way in.
"""
