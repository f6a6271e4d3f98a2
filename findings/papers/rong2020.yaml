# Second-hand: the two figures are from the README of github.com/DropEdge/DropEdge at 390cd71.
id: rong2020
title: "DropEdge: Towards Deep Graph Convolutional Networks on Node Classification"
tables:
  - id: full-supervised
    metric: accuracy
    dataset: cora
    split: test
    second_hand: true
    grid: |
      |                | 4 layers |
      | -------------- | -------- |
      | GCN            | 85.50    |
      | GCN + DropEdge | 87.60    |
    rows:
      GCN: {factors: {dropedge: no}}
      GCN + DropEdge: {factors: {dropedge: yes}}
