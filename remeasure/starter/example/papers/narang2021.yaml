# The two rows about RMSNorm from each main table, read from the v1 PDF. Later versions print other
# SuperGLUE scores.
format: 1
id: narang2021
title: Do Transformer Modifications Transfer Across Implementations and Applications?
first_author: Narang
arxiv: "2102.11972"
arxiv_version: v1
published: 2021-02-23
record: LIT-711
tables:
  - id: relative_positions
    caption: "Table 1, in part: 223M parameters, with relative position biases"
    factors: {positions: relative}
    grid: |
      |                     | step/s | early loss    | final loss | SGLUE | XSum  | WebQ  | WMT EnDe |
      | ------------------- | ------ | ------------- | ---------- | ----- | ----- | ----- | -------- |
      | Vanilla Transformer | 3.50   | 2.182 ± 0.005 | 1.838      | 70.97 | 17.78 | 23.02 | 26.62    |
      | RMS Norm            | 3.68   | 2.167 ± 0.008 | 1.821      | 73.73 | 17.94 | 24.07 | 27.14    |
    rows: &vanilla
      Vanilla Transformer: {factors: {norm: layernorm}}
    columns:
      <<: &both-tables
        early loss: {metric: loss, runs: 5, uncertainty_kind: sd}  # at 65,536 steps
        final loss: {metric: loss}  # at 524,288 steps
        SGLUE: {metric: superglue, dataset: superglue, split: dev}
        XSum: {metric: rouge2, dataset: xsum, split: dev}
        WebQ: {metric: accuracy, dataset: webquestions, split: dev}
      WMT EnDe: {metric: bleu, dataset: wmt14-en-de, split: dev}

  - id: learned_positions
    caption: "Table 2, in part: 223M parameters, with learned positions"
    factors: {positions: learned}
    grid: |
      |                     | step/s | early loss    | final loss | SGLUE | XSum  | WebQ  |
      | ------------------- | ------ | ------------- | ---------- | ----- | ----- | ----- |
      | Vanilla Transformer | 3.90   | 2.245 ± 0.005 | 1.865      | 67.24 | 16.94 | 24.60 |
      | RMS Norm            | 3.99   | 2.209 ± 0.008 | 1.856      | 65.68 | 16.90 | 23.55 |
    rows: *vanilla
    columns: *both-tables

claims:
  - &rmsnorm
    id: rmsnorm-loss
    table: relative_positions
    column: early loss
    treatment: RMS Norm
    baseline: Vanilla Transformer
    credits: [norm]

  - <<: *rmsnorm
    id: rmsnorm-superglue
    column: SGLUE
    stated_in:
      - {doc: LIT-711, quote: raises the SuperGLUE score, caveat: reverses}

  - <<: *rmsnorm
    id: rmsnorm-speed
    column: step/s
    relative_percent: "+5"
    reruns: zhang2019/time-saved
    stated_in:
      - {doc: LIT-711, quote: "about 5%"}

  - <<: *rmsnorm
    id: rmsnorm-speed-learned-positions
    table: learned_positions
    column: step/s
    relative_percent: "+2"
    reruns: zhang2019/time-saved
    stated_in:
      - {doc: LIT-711, quote: "about 2%"}

  - <<: *rmsnorm
    id: rmsnorm-final-loss
    column: final loss

  - <<: *rmsnorm
    id: rmsnorm-loss-learned-positions
    table: learned_positions

  - id: rmsnorm-wins-four-tasks
    kind: tally
    table: relative_positions
    treatment: RMS Norm
    baseline: Vanilla Transformer
    pairs: [{column: SGLUE}, {column: XSum}, {column: WebQ}, {column: WMT EnDe}]
    credits: [norm]

  - id: rmsnorm-trails-learned-positions
    kind: tally
    table: learned_positions
    treatment: Vanilla Transformer
    baseline: RMS Norm
    pairs: [{column: SGLUE}, {column: WebQ}]
    credits: [norm]

  - id: model-size
    kind: value
    value: 223M
    metric: parameters

  - id: changes-tried
    kind: value
    value: 50
    caption: About how many changes were tried
    second_hand: true
