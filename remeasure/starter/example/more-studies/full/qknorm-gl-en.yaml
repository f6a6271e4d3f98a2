# QKNorm on gl-en at the paper's size, with its two changes apart. It has not been run.
# The scale is not `full`: the settings come from the authors' code and not from the paper, whose
# scoring is unconfirmed, and that code stops training at a higher rate than this trainer does.
format: 1
id: qknorm-gl-en
tests: [henry2020/qknorm-average]
scale: reduced
corpus: {path: corpora/ted-gl-en, source: gl, target: en}
config:
  init: small
  schedule: validation_decay
  layers: 4
  width: 512
  heads: 4
  feed_forward: 2048
  subwords: 3000
  max_length: 256
  steps: 100000  # 1000 epochs of 100 updates
  batch_tokens: 4096
  warmup_steps: 8000
  dropout: 0.4
  word_dropout: 0.1
  label_smoothing: 0.1
  validate_every: 100
  validate_by: bleu
  scoring: tokenized
device: gpu
seeds: 5
