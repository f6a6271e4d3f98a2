"""The built-in trainers. Training needs only torch, numpy, sentencepiece and sacrebleu."""
