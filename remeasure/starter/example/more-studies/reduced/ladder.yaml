# Table 3 of Nguyen and Salazar, reduced: from PostNorm + LayerNorm to PreNorm + FixNorm +
# ScaleNorm, one change at a time. The claims give three of the four arms.
format: 1
id: ladder
tests: [nguyen2019/pre-norm-low-resource, nguyen2019/three-changes-low-resource]
arms:
  PreNorm + FixNorm + LayerNorm: {placement: pre, fixnorm: true, norm: layernorm}
corpus: multi30k-de-en
config:
  layers: 2
  steps: 1500
  learning_rate: 0.004
  validate_every: 150
  decay_patience: 1
  beam: 1
seeds: 10
min_seeds: 10
