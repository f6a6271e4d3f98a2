# Table 2 of Nguyen and Salazar, reduced: placement, initialization and warm-up at six layers.
# Its claims fix the warm-up at thousands of steps, more than these runs have, so the arms are
# listed. As in the paper, the long warm-up is four times the short one and peaks at half its rate.
format: 1
id: warmup-and-init
arms:
  PreNorm, Xavier, warm-up 50: {placement: pre, init: xavier, warmup_steps: 50}
  PostNorm, Xavier, warm-up 50: {placement: post, init: xavier, warmup_steps: 50}
  PreNorm, SmallInit, warm-up 50: {placement: pre, init: small, warmup_steps: 50}
  PostNorm, SmallInit, warm-up 50: {placement: post, init: small, warmup_steps: 50}
  PreNorm, Xavier, warm-up 200: {placement: pre, init: xavier, warmup_steps: 200}
  PostNorm, Xavier, warm-up 200: {placement: post, init: xavier, warmup_steps: 200}
  PreNorm, SmallInit, warm-up 200: {placement: pre, init: small, warmup_steps: 200}
  PostNorm, SmallInit, warm-up 200: {placement: post, init: small, warmup_steps: 200}
corpus: multi30k-de-en
config:
  layers: 6
  steps: 500
  lr_scale: 0.2
  validate_every: 250
  beam: 1
seeds: 10
min_seeds: 10
