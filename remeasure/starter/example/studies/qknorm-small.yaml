# The paper compares two corners of a 2×2 of norm and attention. The planner adds the other two,
# which tell the changes apart. Three seeds will seldom settle an effect of one BLEU: raise
# `seeds`, and the planner goes on to five and ten while the verdict is inconclusive.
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
