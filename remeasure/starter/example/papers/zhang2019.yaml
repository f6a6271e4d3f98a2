# The figures come from a machine conversion of the PDF to text, of a version that is not known.
# A time is the mean and standard deviation of three runs. A saving is against LayerNorm.
format: 1
id: zhang2019
title: Root Mean Square Layer Normalization
first_author: Zhang
arxiv: "1910.07467"
published: 2019-10-16
record: LIT-023
tables:
  - id: rnnsearch_tensorflow
    caption: "Table 2: RNNSearch in TensorFlow on WMT14 English-German; seconds per 1k steps"
    factors: {architecture: rnnsearch, framework: tensorflow}
    grid: |
      |           | Test14 | Test17 | time     | saving |
      | --------- | ------ | ------ | -------- | ------ |
      | Baseline  | 21.7   | 23.4   | 399±3.40 |        |
      | LayerNorm | 22.6   | 23.6   | 665±32.5 |        |
      | L2-Norm   | 20.7   | 22.0   | 482±19.7 |        |
      | RMSNorm   | 22.4   | 23.7   | 501±11.8 | 24.7%  |
      | pRMSNorm  | 22.6   | 23.1   | 493±10.7 | 25.9%  |
    rows: &no-norm
      Baseline: {factors: {norm: none}}
    columns: &translation
      Test14: {metric: bleu, dataset: wmt14-en-de, split: test, scoring: detokenized}
      Test17: {metric: bleu, dataset: wmt17-en-de, split: test, scoring: detokenized}
      time: &time {metric: seconds, runs: 3, uncertainty_kind: sd}
      saving: &saving {derived: {of: time, baseline_row: LayerNorm, measure: relative_percent}}

  - id: rnnsearch_theano
    caption: "Table 3: RNNSearch in Theano; seconds per 1k steps"
    factors: {architecture: rnnsearch, framework: theano}
    grid: |
      |           | Test14 | Test17 | time     | saving |
      | --------- | ------ | ------ | -------- | ------ |
      | Baseline  | 21.8   | 22.9   | 596±20.8 |        |
      | LayerNorm | 22.3   | 23.8   | 988±1.10 |        |
      | RMSNorm   | 22.5   | 23.2   | 652±24.1 | 34.0%  |
      | pRMSNorm  | 22.7   | 24.0   | 658±17.9 | 33.4%  |
    rows: *no-norm
    columns: *translation

  - id: rnnsearch_pytorch
    caption: "Table 3: RNNSearch in PyTorch; seconds per 1k steps"
    factors: {architecture: rnnsearch, framework: pytorch}
    grid: |
      |           | Test14 | Test17 | time     | saving |
      | --------- | ------ | ------ | -------- | ------ |
      | Baseline  | 22.7   | 24.7   | 427±6.50 |        |
      | LayerNorm | 23.2   | 24.3   | 857±17.2 |        |
      | RMSNorm   | 22.9   | 24.5   | 763±16.2 | 11.0%  |
      | pRMSNorm  | 23.2   | 24.6   | 754±36.1 | 12.0%  |
    rows: *no-norm
    columns: *translation

  - id: transformer
    caption: "Table 4: base Transformer; seconds per 1k steps"
    factors: {architecture: transformer}
    grid: |
      |           | Test14 | Test17 | time     | saving |
      | --------- | ------ | ------ | -------- | ------ |
      | Baseline  | fails  | fails  | 210±0.23 |        |
      | LayerNorm | 26.6   | 27.7   | 248±1.31 |        |
      | RMSNorm   | 26.8   | 27.7   | 231±0.04 | 6.9%   |
      | pRMSNorm  | 26.5   | 27.8   | 225±1.63 | 9.3%   |
    rows: *no-norm
    columns: *translation

  - id: attentive_reader
    caption: "Table 6: attentive reader; seconds per 0.1k steps"
    factors: {architecture: attentive_reader}
    grid: |
      |                      | time     | saving |
      | -------------------- | -------- | ------ |
      | Baseline             | 315±6.30 |        |
      | BatchNorm-Everywhere | 348±10.5 |        |
      | BatchNorm-LSTM       | 345±11.2 |        |
      | LayerNorm            | 392±5.70 |        |
      | RMSNorm              | 333±5.20 | 15.1%  |
      | pRMSNorm             | 330±5.50 | 15.8%  |
    rows:
      <<: *no-norm
      BatchNorm-Everywhere: {factors: {norm: batchnorm_everywhere}}
      BatchNorm-LSTM: {factors: {norm: batchnorm_lstm}}
    columns: &timing {time: *time, saving: *saving}

  - id: order_embedding
    caption: "Table 8: order embeddings; seconds per 0.1k steps"
    factors: {architecture: order_embedding}
    grid: |
      |           | time        | saving |
      | --------- | ----------- | ------ |
      | Baseline  | 2.11±0.047  |        |
      | LayerNorm | 12.02±0.191 |        |
      | RMSNorm   | 7.12±0.207  | 40.8%  |
      | pRMSNorm  | 4.34±0.168  | 63.9%  |
    rows: *no-norm
    columns: *timing

  - id: cifar10
    caption: "Table 10: CIFAR-10; seconds per epoch"
    dataset: cifar10
    grid: |
      |            | error  | time   | saving |
      | ---------- | ------ | ------ | ------ |
      | Baseline   | 8.96%  | 21±0.0 |        |
      | BatchNorm  | 8.25%  | 38±0.0 |        |
      | WeightNorm | 8.28%  | 23±0.0 |        |
      | LayerNorm  | 10.49% | 39±0.4 |        |
      | RMSNorm    | 8.83%  | 31±0.5 | 20.5%  |
      | pRMSNorm   | 10.37% | 30±0.4 | 23.1%  |
    rows: *no-norm
    columns: *timing

claims:
  - id: time-saved
    kind: range
    measure: relative_percent
    low: 7
    high: 64
    column: time
    treatment: RMSNorm
    baseline: LayerNorm
    pairs:
      - {table: rnnsearch_tensorflow}
      - {table: rnnsearch_theano}
      - {table: rnnsearch_pytorch}
      - {table: transformer}
      - {table: attentive_reader}
      - {table: order_embedding}
      - {table: cifar10}
    credits: [norm]
    stated_in:
      - doc: SOTA-182
        quote: "7–64%"
        caveat: {arithmetic_mismatch: pRMSNorm, rerun_disagrees: Narang}

  - id: transformer-time-saved
    table: transformer
    column: time
    treatment: RMSNorm
    baseline: LayerNorm
    credits: [norm]
    relative_percent: "-6.9"
