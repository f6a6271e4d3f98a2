# Table 3 of Nguyen and Salazar on en-vi, with the NoWarmup row of Table 4. It has not been run.
format: 1
id: ladder-en-vi
tests: [nguyen2019/pre-norm-low-resource, nguyen2019/three-changes-low-resource]
arms:
  PreNorm + FixNorm + LayerNorm: {placement: pre, fixnorm: true, norm: layernorm}
  NoWarmup: {placement: pre, fixnorm: true, norm: scalenorm, schedule: no_warmup}
scale: full
corpus: {path: corpora/iwslt15-en-vi, source: en, target: vi}
config:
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
  stop_patience: 20
  scoring: tokenized
device: gpu
seeds: 5
