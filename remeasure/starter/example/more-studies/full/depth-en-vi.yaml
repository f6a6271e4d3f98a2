# Table 5 of Nguyen and Salazar. It has not been run.
format: 1
id: depth-en-vi
tests:
  - nguyen2019/pre-norm-leads-without-warmup
  - nguyen2019/post-norm-fails-at-five-layers
  - nguyen2019/post-norm-fails-without-warmup
scale: full
corpus: {path: corpora/iwslt15-en-vi, source: en, target: vi}
config:
  width: 512
  heads: 8
  feed_forward: 2048
  subwords: 8000
  max_length: 256
  steps: 300000  # 200 epochs of 1500 updates
  batch_tokens: 4096
  dropout: 0.3
  word_dropout: 0.1
  label_smoothing: 0.1
  validate_every: 1500
  validate_by: bleu
  stop_patience: 20
  scoring: tokenized
device: gpu
seeds: 5
