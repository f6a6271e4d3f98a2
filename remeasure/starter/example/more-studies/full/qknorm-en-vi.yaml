# QKNorm on en-vi at the paper's size, with its two changes apart. It has not been run.
# The scale is not `full`: the settings come from the authors' code and not from the paper, whose
# scoring is unconfirmed, and that code stops training at a higher rate than this trainer does.
format: 1
id: qknorm-en-vi
tests: [henry2020/qknorm-average]
scale: reduced
corpus: {path: corpora/iwslt15-en-vi, source: en, target: vi}
config:
  init: small
  schedule: validation_decay
  layers: 6
  width: 512
  heads: 8
  feed_forward: 2048
  subwords: 8000
  max_length: 256
  steps: 300000  # 200 epochs of 1500 updates
  batch_tokens: 4096
  warmup_steps: 8000
  dropout: 0.3
  word_dropout: 0.1
  label_smoothing: 0.1
  validate_every: 1500
  validate_by: bleu
  scoring: tokenized
device: gpu
seeds: 5
