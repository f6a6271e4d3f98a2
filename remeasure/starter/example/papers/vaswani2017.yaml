# Only the result that Nguyen and Salazar quote.
format: 1
id: vaswani2017
title: Attention Is All You Need
first_author: Vaswani
arxiv: "1706.03762"
arxiv_version: v5
published: 2017-06-12
tables:
  - id: wmt14
    caption: "Table 2, in part: BLEU on newstest2014"
    metric: bleu
    split: test
    factors: {placement: post, norm: layernorm}
    grid: |
      |                          | EN-DE |
      | ------------------------ | ----- |
      | Transformer (base model) | 27.3  |
    rows:
      Transformer (base model): {factors: {architecture: transformer}}
    columns:
      EN-DE: {dataset: wmt14-en-de}
