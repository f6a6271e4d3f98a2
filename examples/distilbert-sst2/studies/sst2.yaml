id: distilbert-sst2
tests: [distilbert-card/text, distilbert-card/metadata]
trainer: hf_classification
corpus: sst2
config:
  model: distilbert/distilbert-base-uncased-finetuned-sst-2-english
  revision: 714eb0fa89d2f80546fda750413ed43d93601a13
