# The figures come from a machine conversion of the v2 PDF to text. Bold type is not recorded.
format: 1
id: nguyen2019
title: "Transformers without Tears: Improving the Normalization of Self-Attention"
first_author: Nguyen
arxiv: "1910.05895"
arxiv_version: v2
published: 2019-10-14
version_date: 2019-12-30
record: LIT-651
tables:
  - id: warmup
    caption: "Table 2: en→vi dev BLEU, by initialization and warm-up steps"
    metric: bleu
    dataset: iwslt15-en-vi
    split: dev
    scoring: tokenized
    factors: {norm: layernorm, schedule: inverse_sqrt, layers: 6}
    label_columns: 2
    grid: |
      |           |          | 4k    | 8k    | 16k   |
      | --------- | -------- | ----- | ----- | ----- |
      | Baseline  | PostNorm | fail  | fail  | 5.76  |
      |           | PreNorm  | 28.52 | 28.73 | 28.32 |
      | SmallInit | PostNorm | 28.17 | 28.20 | 28.62 |
      |           | PreNorm  | 28.26 | 28.44 | 28.33 |
    rows:
      Baseline / PostNorm: {factors: {init: xavier}}
      Baseline / PreNorm: {factors: {init: xavier}}
    columns:
      4k: {factors: {warmup_steps: 4000}}
      8k: {factors: {warmup_steps: 8000}}
      16k: {factors: {warmup_steps: 16000}}

  - id: test_bleu
    caption: >-
      Table 3: test BLEU on five low-resource pairs. At p < 0.01, † beats PreNorm + LayerNorm,
      ‡ beats PreNorm + FixNorm + LayerNorm, and ∗ beats PostNorm + LayerNorm.
    metric: bleu
    split: test
    scoring: tokenized
    factors: {init: small, schedule: inverse_sqrt}
    grid: |
      |                                  | gl-en   | sk-en   | en-vi  | en-he  | ar-en  | average Δ |
      | -------------------------------- | ------- | ------- | ------ | ------ | ------ | --------- |
      | PostNorm + LayerNorm (published) | 16.2    | 24.0    | 29.09  | 23.66  | 27.84  | -4.05     |
      | PostNorm + LayerNorm             | 18.47   | 29.37   | 31.94  | 27.85  | 33.39  | +0.00     |
      | PreNorm + LayerNorm              | 19.09   | 29.45   | 31.92  | 28.13  | 33.79  | +0.27     |
      | PreNorm + FixNorm + LayerNorm    | 19.38   | 29.50   | 32.45  | 28.39  | 34.35† | +0.61     |
      | PreNorm + FixNorm + ScaleNorm    | 20.91‡∗ | 30.25‡∗ | 32.79∗ | 28.44∗ | 34.15∗ | +1.10     |
    rows:
      # Three other papers' systems, whose initialization and schedule are unknown.
      PostNorm + LayerNorm (published): {factors: {init: null, schedule: null, lr_scale: null}}
    columns:
      gl-en: &gl-en {dataset: ted-gl-en}
      sk-en: &sk-en {dataset: ted-sk-en}
      en-vi: &en-vi {dataset: iwslt15-en-vi}
      en-he: &en-he {dataset: ted-en-he}
      ar-en: &ar-en {dataset: ted-ar-en}
      average Δ: {derived: {baseline_row: PostNorm + LayerNorm}}

  - id: schedules
    caption: "Table 4: dev BLEU, by learning-rate schedule"
    metric: bleu
    split: dev
    scoring: tokenized
    factors: {placement: pre, fixnorm: true, norm: scalenorm, init: small}
    grid: |
      |                     | gl-en | sk-en | en-vi | en-he | ar-en |
      | ------------------- | ----- | ----- | ----- | ----- | ----- |
      | NoWarmup            | 18.00 | 28.92 | 28.91 | 30.33 | 35.40 |
      | InvSqrtDecay        | 22.18 | 29.08 | 28.84 | 30.30 | 35.33 |
      | ValDecay            | 21.45 | 29.46 | 28.67 | 30.69 | 35.46 |
      | InvSqrtDecay + 2×LR | 21.92 | 29.03 | 28.76 | 30.50 | 35.33 |
      | ValDecay + 2×LR     | 21.63 | 29.49 | 28.46 | 30.13 | 34.95 |
    columns: &pairs {gl-en: *gl-en, sk-en: *sk-en, en-vi: *en-vi, en-he: *en-he, ar-en: *ar-en}

  - id: no_warmup
    caption: "Table 5: en→vi dev BLEU without warm-up, by encoder and decoder layers"
    metric: bleu
    dataset: iwslt15-en-vi
    split: dev
    scoring: tokenized
    factors: {norm: layernorm, init: small, schedule: no_warmup}
    grid: |
      |          | 4 layers | 5 layers | 6 layers |
      | -------- | -------- | -------- | -------- |
      | PostNorm | 18.31    | fails    | fails    |
      | PreNorm  | 28.33    | 28.13    | 28.32    |
    columns:
      4 layers: {factors: {layers: 4}}
      5 layers: {factors: {layers: 5}}
      6 layers: {factors: {layers: 6}}

  - id: wmt14
    caption: "Table 6: WMT'14 English-German, base Transformer"
    metric: bleu
    dataset: wmt14-en-de
    split: test
    scoring: tokenized
    grid: |
      |                                  | newstest2014 |
      | -------------------------------- | ------------ |
      | PostNorm + LayerNorm (published) | 27.3         |
      | PreNorm + LayerNorm              | 26.83        |
      | PreNorm + FixNorm + ScaleNorm    | 27.07        |
      | PostNorm + LayerNorm             | 27.58        |
      | PostNorm + FixNorm + ScaleNorm   | 27.57        |
    rows:
      PostNorm + LayerNorm (published):
        quotes: {paper: vaswani2017, table: wmt14, row: Transformer (base model)}

  - id: learned_g
    caption: "Table 7: test BLEU, by how many g are learned"
    metric: bleu
    split: test
    scoring: tokenized
    factors: {placement: pre, init: small, schedule: inverse_sqrt}
    grid: |
      |                                                        | gl-en | sk-en | en-vi | en-he | ar-en |
      | ------------------------------------------------------ | ----- | ----- | ----- | ----- | ----- |
      | RMSNorm + FixNorm                                      | 20.92 | 30.36 | 32.54 | 28.29 | 33.67 |
      | ScaleNorm + FixNorm                                    | 20.91 | 30.25 | 32.79 | 28.44 | 34.15 |
      | ScaleNorm (g=√d) + FixNorm (learned)                   | 21.18 | 30.36 | 32.66 | 28.19 | 34.11 |
      | ScaleNorm (g=√d) + FixNorm (learned) + ValDecay        | 20.36 | 30.45 | 32.83 | 27.97 | 33.98 |
      | ScaleNorm (g=√d) + FixNorm (learned) + ValDecay + 2×LR | 21.15 | 30.57 | 31.81 | 25.00 | 28.92 |
    rows:
      ScaleNorm + FixNorm:
        quotes: {table: test_bleu, row: PreNorm + FixNorm + ScaleNorm}
      ScaleNorm (g=√d) + FixNorm (learned): &fixed-g {factors: {fixnorm: true}}
      ScaleNorm (g=√d) + FixNorm (learned) + ValDecay: *fixed-g
      ScaleNorm (g=√d) + FixNorm (learned) + ValDecay + 2×LR: *fixed-g
    columns: *pairs

  - id: perplexity
    caption: "Table 8: label-smoothed perplexity"
    metric: perplexity
    scoring: label-smoothed
    factors: {placement: pre, init: small, fixnorm: null}
    grid: |
      |       | LayerNorm train | LayerNorm test | ScaleNorm train | ScaleNorm test |
      | ----- | --------------- | -------------- | --------------- | -------------- |
      | gl-en | 11.792          | 54.300         | 10.151          | 45.770         |
      | sk-en | 14.078          | 20.460         | 14.004          | 19.080         |
      | en-vi | 15.961          | 17.950         | 16.719          | 17.100         |
      | en-he | 15.562          | 14.950         | 15.906          | 15.080         |
      | ar-en | 14.372          | 13.450         | 14.165          | 13.290         |
    rows: *pairs
    columns:
      LayerNorm train: {split: train, factors: {norm: layernorm}}
      LayerNorm test: {split: test, factors: {norm: layernorm}}
      ScaleNorm train: {split: train, factors: {norm: scalenorm}}
      ScaleNorm test: {split: test, factors: {norm: scalenorm}}

claims:
  - &no-warmup
    id: post-norm-fails-without-warmup
    kind: failure
    table: no_warmup
    column: 6 layers
    treatment: PostNorm
    baseline: PreNorm
    credits: [placement]

  - <<: *no-warmup
    id: post-norm-fails-at-five-layers
    column: 5 layers

  - id: pre-norm-leads-without-warmup
    table: no_warmup
    column: 4 layers
    treatment: PreNorm
    baseline: PostNorm
    credits: [placement]
    scope: {schedule: no_warmup}

  - &xavier
    id: post-norm-fails-with-xavier
    kind: failure
    table: warmup
    column: 8k
    treatment: Baseline / PostNorm
    baseline: SmallInit / PostNorm
    credits: [init]

  - <<: *xavier
    id: post-norm-fails-with-xavier-4k
    column: 4k

  - id: small-init-closes-the-gap
    kind: tally
    table: warmup
    treatment: SmallInit / PostNorm
    baseline: SmallInit / PreNorm
    credits: [placement]
    within: 0.5

  # The word is "competitive", which is taken here to mean within half a point.
  - id: no-warmup-is-competitive
    kind: tally
    table: schedules
    treatment: NoWarmup
    baseline: InvSqrtDecay
    credits: [schedule]
    within: 0.5
    holds_in: 4

  - id: pre-norm-low-resource
    table: test_bleu
    treatment: PreNorm + LayerNorm
    baseline: PostNorm + LayerNorm
    credits: [placement]
    difference: "+0.27"
    scope: &low-resource {dataset: [ted-gl-en, ted-sk-en, iwslt15-en-vi, ted-en-he, ted-ar-en]}

  # A note makes this claim for every corpus. The authors make it only for small ones.
  - id: pre-norm-everywhere
    table: test_bleu
    treatment: PreNorm + LayerNorm
    baseline: PostNorm + LayerNorm
    credits: [placement]
    stated_in:
      - {doc: SOTA-032, quote: use it everywhere, caveat: "WMT'14"}

  - id: three-changes-low-resource
    table: test_bleu
    treatment: PreNorm + FixNorm + ScaleNorm
    baseline: PostNorm + LayerNorm
    credits: [placement, fixnorm, norm]
    difference: "+1.10"
    scope: *low-resource

  - id: post-norm-wmt14
    table: wmt14
    treatment: PostNorm + LayerNorm
    baseline: PreNorm + LayerNorm
    credits: [placement]
    difference: "+0.75"
    scope: {dataset: [wmt14-en-de]}
    stated_in:
      - {doc: LIT-651, quote: "0.75 BLEU"}

  - id: scalenorm-speed
    kind: value
    value: 5%
    caption: "Section 3.2: about how much faster ScaleNorm trains than LayerNorm"
    factors: {norm: scalenorm}

  - id: g-rises-with-depth
    kind: trend
    metric: scalenorm_g
    factor: layer
