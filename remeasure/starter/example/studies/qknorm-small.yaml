# The paper compares two corners of a 2×2 of norm and attention. The other two corners tell the
# two changes apart. Three seeds will seldom settle an effect of one BLEU; ten sometimes will.
format: 1
id: qknorm-small
tests: [henry2020/qknorm-average]
arms:
  LayerNorm alone: {norm: layernorm, attention: scaled_dot}
  QKNorm + ScaleNorm: {norm: scalenorm, attention: qknorm}
scale: reduced
trainer: translation
corpus: verses
config:
  init: small
  layers: 2
  width: 64
  steps: 520
  learning_rate: 0.005
  validate_every: 260
  beam: 1
seeds: 3
