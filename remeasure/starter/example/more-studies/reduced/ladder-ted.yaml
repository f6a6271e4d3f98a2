# `ladder` on the paper's smallest pair. These are the same talks in another split, so the scores
# are not comparable with the paper's.
format: 1
id: ladder-ted
tests: [nguyen2019/pre-norm-low-resource, nguyen2019/three-changes-low-resource]
arms:
  PreNorm + FixNorm + LayerNorm: {placement: pre, fixnorm: true, norm: layernorm}
corpus: ted-gl-en-cmu
config:
  layers: 2
  steps: 1500
  learning_rate: 0.004
  validate_every: 150
  decay_patience: 1
  beam: 1
  scoring: tokenized
seeds: 10
min_seeds: 10
