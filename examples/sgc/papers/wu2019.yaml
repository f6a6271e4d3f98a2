# Second-hand: the figures are those in the README of github.com/Tiiiger/SGC at 2c7a272, and were
# not compared with the paper (arXiv 1902.07153). The README gives no number of runs.
id: wu2019
title: Simplifying Graph Convolutional Networks
claims:
  - id: cora
    kind: value
    value: 81.0
    metric: accuracy
    dataset: cora
    split: test
    second_hand: true
  - id: citeseer
    kind: value
    value: 71.9
    metric: accuracy
    dataset: citeseer
    split: test
    second_hand: true
