# Does ScaleNorm's learned length g rise with depth? The last arm of `ladder`, at six layers.
format: 1
id: g-by-depth
tests: [nguyen2019/g-rises-with-depth]
corpus: multi30k-de-en
config:
  fixnorm: true
  init: small
  layers: 6
  steps: 1500
  learning_rate: 0.004
  validate_every: 150
  decay_patience: 1
  beam: 1
seeds: 10
min_seeds: 10
