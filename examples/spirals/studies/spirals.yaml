id: spirals-rerun
tests: [spirals/relu-gain]
scale: full
trainer:
  command: [python3, train.py]
  folder: trainer
  env: {PYTHONUNBUFFERED: "1"}
  time_limit: 5m
config: {width: 24, epochs: 40, learning_rate: 0.005}
seeds: 5
device: cpu
