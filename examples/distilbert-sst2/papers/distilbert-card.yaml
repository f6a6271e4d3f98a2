# The two accuracies in the model card of distilbert/distilbert-base-uncased-finetuned-sst-2-english,
# at commit 714eb0fa. The metadata's figure is 0.91055…, given here in percent.
id: distilbert-card
title: Model card of DistilBERT, fine-tuned on SST-2
claims:
  - id: text
    kind: value
    value: "91.3"
    system: DistilBERT
    metric: accuracy
    dataset: SST-2
    split: dev
  - id: metadata
    kind: value
    value: "91.06"
    system: DistilBERT
    metric: accuracy
    dataset: SST-2
    split: dev
