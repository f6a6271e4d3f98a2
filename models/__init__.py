"""The built-in trainers. Needs only torch, numpy, sentencepiece and sacrebleu."""
