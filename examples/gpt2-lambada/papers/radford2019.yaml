# The figure is the smallest model's, as the model card of openai-community/gpt2 gives it from the
# paper. The card names no scoring rule.
id: radford2019
title: Language Models are Unsupervised Multitask Learners
claims:
  - id: lambada-accuracy
    kind: value
    value: "45.99"
    system: GPT-2 small
    metric: accuracy
    dataset: LAMBADA
    shots: 0
    second_hand: true
