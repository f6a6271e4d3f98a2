# How alike are a learned table's vectors, and how does each scheme fare past its 64 positions?
format: 1
id: position-schemes
tests: [positions/neighbours, positions/thirty-apart, positions/similarity-falls-with-distance]
arms:
  - {positions: sinusoidal}
  - {positions: relative}
  - {positions: rotary}
  - {positions: alibi}
trainer: language_model
corpus: tinyshakespeare
config:
  max_length: 64
  steps: 1500
  batch_tokens: 1024
  learning_rate: 0.004
seeds: 10
min_seeds: 10
