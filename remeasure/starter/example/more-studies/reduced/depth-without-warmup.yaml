# Table 5 of Nguyen and Salazar, reduced: both placements at four, five and six layers.
format: 1
id: depth-without-warmup
tests:
  - nguyen2019/pre-norm-leads-without-warmup
  - nguyen2019/post-norm-fails-at-five-layers
  - nguyen2019/post-norm-fails-without-warmup
corpus: multi30k-de-en
config:
  steps: 500
  learning_rate: 0.002
  validate_every: 250
  beam: 1
seeds: 10
min_seeds: 10
