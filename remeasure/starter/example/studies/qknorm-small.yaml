# The paper changes the norm and the attention at once. The planner adds two arms, each with only
# one of those changes. Three seeds will seldom settle an effect of one BLEU. If you raise `seeds`,
# the planner goes on to five and ten seeds while the verdict is inconclusive.
format: 1
id: qknorm-small
tests: [henry2020/qknorm-average]
scale: reduced
trainer: translation
corpus: wycliffe-kjv
config:
  init: small
  layers: 2
  width: 48
  heads: 2
  steps: 450
  learning_rate: 0.005
  validate_every: 225
  beam: 1
seeds: 3
