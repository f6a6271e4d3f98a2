# Does post-norm fail without warm-up, where pre-norm trains? The claim fixes the six layers, the
# initialization and the schedule. Everything else is shrunk to fit one CPU core.
format: 1
id: no-warmup-small
tests: [nguyen2019/post-norm-fails-without-warmup]
scale: reduced
trainer: translation
corpus: verses
config:
  width: 48
  feed_forward: 48
  heads: 1
  steps: 420
  batch_tokens: 550
  learning_rate: 0.004
  validate_every: 210
  beam: 1
seeds: 3
