# Table 3 of Nguyen and Salazar on ar-en, with the NoWarmup row of Table 4. It has not been run.
format: 1
id: ladder-ar-en
tests: [nguyen2019/pre-norm-low-resource, nguyen2019/three-changes-low-resource]
arms:
  PreNorm + FixNorm + LayerNorm: {placement: pre, fixnorm: true, norm: layernorm}
  NoWarmup: {placement: pre, fixnorm: true, norm: scalenorm, schedule: no_warmup}
scale: full
corpus: {path: corpora/ted-ar-en, source: ar, target: en}
config:
  layers: 6
  width: 512
  heads: 8
  feed_forward: 2048
  subwords: 8000
  max_length: 256
  steps: 400000  # 200 epochs of 2000 updates
  batch_tokens: 4096
  warmup_steps: 8000
  dropout: 0.3
  word_dropout: 0.1
  label_smoothing: 0.1
  validate_every: 2000
  validate_by: bleu
  stop_patience: 20
  scoring: tokenized
device: gpu
seeds: 5
