# Table 3 of Nguyen and Salazar on gl-en, with the NoWarmup row of Table 4. It has not been run.
format: 1
id: ladder-gl-en
tests: [nguyen2019/pre-norm-low-resource, nguyen2019/three-changes-low-resource]
arms:
  PreNorm + FixNorm + LayerNorm: {placement: pre, fixnorm: true, norm: layernorm}
  NoWarmup: {placement: pre, fixnorm: true, norm: scalenorm, schedule: no_warmup}
scale: full
corpus: {path: corpora/ted-gl-en, source: gl, target: en}
config:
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
  stop_patience: 50
  scoring: tokenized
device: gpu
seeds: 5
