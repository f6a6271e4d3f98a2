# Does post-norm fail without warm-up, where pre-norm trains? The claim fixes the six layers, the
# initialization and the schedule. Everything else is shrunk to fit one CPU core.
format: 1
id: no-warmup-small
tests: [nguyen2019/post-norm-fails-without-warmup]
scale: reduced
trainer: translation
corpus: verses
config: {width: 48, heads: 2, steps: 450, batch_tokens: 400, learning_rate: 0.003, beam: 1}
seeds: 3
