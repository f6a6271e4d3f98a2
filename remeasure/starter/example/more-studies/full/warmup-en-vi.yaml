# Table 2 of Nguyen and Salazar. The claims give four of its twelve arms. It has not been run.
format: 1
id: warmup-en-vi
tests: [nguyen2019/post-norm-fails-with-xavier, nguyen2019/post-norm-fails-with-xavier-4k]
arms:
  - {placement: post, init: xavier, warmup_steps: 16000}
  - {placement: post, init: small, warmup_steps: 16000}
  - {placement: pre, init: xavier, warmup_steps: 4000}
  - {placement: pre, init: xavier, warmup_steps: 8000}
  - {placement: pre, init: xavier, warmup_steps: 16000}
  - {placement: pre, init: small, warmup_steps: 4000}
  - {placement: pre, init: small, warmup_steps: 8000}
  - {placement: pre, init: small, warmup_steps: 16000}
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
