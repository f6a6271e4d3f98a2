# Does post-norm fail without warm-up, where pre-norm trains? The claim fixes the six layers, the
# initialization and the schedule. Everything else is shrunk to fit one CPU core.
format: 1
id: no-warmup-small
tests: [nguyen2019/post-norm-fails-without-warmup]
scale: reduced
trainer: translation
corpus: wycliffe-kjv
config:
  width: 48
  feed_forward: 48
  heads: 1
  steps: 300
  batch_tokens: 900
  learning_rate: 0.006
  adam_beta2: 0.98
  validate_every: 150
  beam: 1
seeds: 3
