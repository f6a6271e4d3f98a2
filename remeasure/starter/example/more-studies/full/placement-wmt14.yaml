# Table 6 of Nguyen and Salazar at the paper's size. It has not been run.
# The scale is not `full`: the paper starts from Xavier uniform and splits compounds before
# scoring, and this trainer does neither.
format: 1
id: placement-wmt14
tests: [nguyen2019/post-norm-wmt14]
arms:
  PreNorm + FixNorm + ScaleNorm: {placement: pre, fixnorm: true, norm: scalenorm}
  PostNorm + FixNorm + ScaleNorm: {placement: post, fixnorm: true, norm: scalenorm}
scale: reduced
corpus: {path: corpora/wmt14-en-de, source: en, target: de}
config:
  mask_vocabulary: false
  layers: 6
  width: 512
  heads: 8
  feed_forward: 2048
  subwords: 32000
  max_length: 256
  steps: 72000  # The paper trains for 40 epochs. 1,800 updates an epoch is an estimate.
  batch_tokens: 81920  # 10 batches of 8,192 to an update
  learning_rate: 0.001
  warmup_steps: 4000
  adam_beta2: 0.98
  dropout: 0.1
  label_smoothing: 0.1
  validate_every: 1800
  scoring: tokenized
device: gpu
seeds: 5
