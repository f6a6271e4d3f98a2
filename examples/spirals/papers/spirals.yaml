# A worked example, and no published paper. The table is trainer/train.py's own output:
# the mean of the seeds 101, 102 and 103, with the study's config.
id: spirals
title: "Worked example: does ReLU untangle two spirals?"
tables:
  - id: main
    metric: accuracy
    dataset: two-spirals
    split: test
    runs: 3
    grid: |
      |          | Accuracy |
      | -------- | -------- |
      | Baseline | 80.2     |
      | Ours     | 95.4     |
    rows:
      Baseline: {factors: {activation: tanh, optimizer: sgd}}
      Ours: {factors: {activation: relu, optimizer: momentum}}
claims:
  # The fault is on purpose: the rows differ in the optimizer too.
  - id: relu-gain
    treatment: Ours
    baseline: Baseline
    credits: [activation]
    difference: "+15.2"
