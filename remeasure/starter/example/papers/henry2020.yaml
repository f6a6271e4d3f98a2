# Every figure here is second-hand, from a reader's notes on v1. Check them against the paper
# before you rely on a ticket about it.
format: 1
id: henry2020
title: Query-Key Normalization for Transformers
first_author: Henry
arxiv: "2010.04245"
arxiv_version: v1
published: 2020-10-08
record: LIT-640
second_hand: true
tables:
  - id: main
    caption: "Table 2: test BLEU"
    metric: bleu
    split: test
    scoring: tokenized
    factors: {placement: pre, fixnorm: true}
    grid: |
      |                    | en-vi | ar-en | en-he | gl-en | sk-en |
      | ------------------ | ----- | ----- | ----- | ----- | ----- |
      | Nguyen and Salazar | 32.79 | 36.09 | 28.28 | 22.01 | 32.58 |
      | QKNorm + LayerNorm | 33.24 | 36.75 | 28.96 | 24.21 | 33.23 |
    rows:
      Nguyen and Salazar:
        factors: &baseline {norm: scalenorm, attention: scaled_dot}
        quotes: {paper: nguyen2019, table: test_bleu, row: PreNorm + FixNorm + ScaleNorm}
    columns: &pairs
      en-vi: {dataset: iwslt15-en-vi}
      ar-en: {dataset: ted-ar-en}
      en-he: {dataset: ted-en-he}
      gl-en: {dataset: ted-gl-en}
      sk-en: {dataset: ted-sk-en}

  - id: sacrebleu
    caption: "Table 3: test BLEU by SacreBLEU"
    metric: bleu
    split: test
    scoring: detokenized
    factors: {placement: pre, fixnorm: true}
    grid: |
      |                    | en-vi | ar-en | en-he | gl-en | sk-en |
      | ------------------ | ----- | ----- | ----- | ----- | ----- |
      | Nguyen and Salazar | 32.41 | 36.09 | 28.28 | 22.01 | 32.58 |
      | QKNorm + LayerNorm | 33.18 | 36.75 | 28.96 | 24.21 | 33.22 |
    rows:
      Nguyen and Salazar: {factors: *baseline}
    columns: *pairs

  - id: dev
    caption: "Table 1, in part: dev BLEU"
    metric: bleu
    split: dev
    factors: {placement: pre, fixnorm: true}
    grid: |
      |                    | en-vi | ar-en | en-he | gl-en | sk-en |
      | ------------------ | ----- | ----- | ----- | ----- | ----- |
      | QKNorm + LayerNorm | 28.77 | 37.94 | 31.16 | 23.45 | 31.34 |
    columns: *pairs

  - id: ablations
    caption: "Table 6: en→vi test BLEU with one part changed"
    metric: bleu
    dataset: iwslt15-en-vi
    split: test
    scoring: tokenized
    factors: {placement: pre, fixnorm: true, norm: layernorm, attention: qknorm}
    grid: |
      |                           | en-vi |
      | ------------------------- | ----- |
      | QKNorm + LayerNorm        | 33.24 |
      | no g                      | 24.53 |
      | no LayerNorm              | 31.56 |
      | no FixNorm                | 32.63 |
      | no FixNorm and no PreNorm | 32.20 |
      | V also normalized         | 32.34 |
    rows:
      QKNorm + LayerNorm: {quotes: {table: main, row: QKNorm + LayerNorm}}
      no g: {factors: {attention: qknorm_without_g}}
      # The notes do not say what takes its place.
      no LayerNorm: {factors: {norm: null}}
      no FixNorm: {factors: {fixnorm: false}}
      no FixNorm and no PreNorm: {factors: {fixnorm: false, placement: post}}
      V also normalized: {factors: {attention: qkvnorm}}

claims:
  - id: qknorm-average
    table: main
    treatment: QKNorm + LayerNorm
    baseline: Nguyen and Salazar
    credits: [attention]
    difference: "+0.928"
    scope: {dataset: [iwslt15-en-vi, ted-ar-en, ted-en-he, ted-gl-en, ted-sk-en]}
    stated_in:
      - {doc: LIT-640, quote: "0.928 BLEU", caveat: "two things at once"}
