"""One Transformer for translation and language modelling."""
