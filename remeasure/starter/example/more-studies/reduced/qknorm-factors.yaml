# The paper changes the norm and the attention at once. The planner adds the two missing arms.
# With the settings of `ladder`, it shares two arms' runs with that study.
format: 1
id: qknorm-factors
tests: [henry2020/qknorm-average]
corpus: multi30k-de-en
config:
  init: small
  layers: 2
  steps: 1500
  learning_rate: 0.004
  validate_every: 150
  decay_patience: 1
  beam: 1
seeds: 10
min_seeds: 10
