# Table 4 of Nguyen and Salazar, reduced. As in the paper, NoWarmup's rate is 0.6 of the others'
# peak. InvSqrtDecay's runs are those of the last arm of `ladder`.
format: 1
id: schedules
arms:
  InvSqrtDecay: {schedule: inverse_sqrt, lr_scale: 1}
  NoWarmup: {schedule: no_warmup, lr_scale: 0.6}
  ValDecay: {schedule: validation_decay, lr_scale: 1}
  InvSqrtDecay + 2×LR: {schedule: inverse_sqrt, lr_scale: 2}
  ValDecay + 2×LR: {schedule: validation_decay, lr_scale: 2}
corpus: multi30k-de-en
config:
  fixnorm: true
  norm: scalenorm
  init: small
  layers: 2
  steps: 1500
  learning_rate: 0.004
  validate_every: 150
  decay_patience: 1
  beam: 1
seeds: 10
min_seeds: 10
