id: gpt2-lambada
tests: [radford2019/lambada-accuracy]
trainer: lm_eval
corpus: lambada
config:
  model: openai-community/gpt2
  revision: 607a30d783dfa663caf39e06633721c8d4cfcd7e
  task: lambada_openai
  shots: 0
  batch_size: 8
