# Steps per second of the models in `rmsnorm-loss`, over short runs. Run it alone on an idle
# machine, with `cpu_runs = 1` in remeasure.toml. Other work would slow the runs down.
format: 1
id: rmsnorm-speed
tests: [narang2021/rmsnorm-speed, narang2021/rmsnorm-speed-learned-positions]
trainer: language_model
corpus: tinyshakespeare
config:
  max_length: 64
  steps: 300
  batch_tokens: 1024
  learning_rate: 0.004
  validate_every: 300
device: cpu
seeds: 5
min_seeds: 5
