# RMSNorm against LayerNorm under two position schemes. Its LayerNorm runs are also those of
# `position-schemes`.
format: 1
id: rmsnorm-loss
tests: [narang2021/rmsnorm-loss, narang2021/rmsnorm-loss-learned-positions]
trainer: language_model
corpus: tinyshakespeare
config:
  max_length: 64
  steps: 1500
  batch_tokens: 1024
  learning_rate: 0.004
seeds: 10
min_seeds: 10
