# Your additions to the built-in factors and metrics.
format: 1

# A level lists the spellings that papers use for it. Case, spaces and hyphens do not matter.
factors:
  # backbone:
  #   levels:
  #     resnet50: [ResNet-50, R50]

# The margin is the smallest gap between reported and measured that matters.
metrics:
  superglue: {direction: higher, range: [0, 100], margin: 1.0, spellings: [SGLUE]}
  rouge2: {direction: higher, range: [0, 100], margin: 0.5, spellings: [ROUGE-2]}
  parameters: {range: [1, null]}
  position_similarity: {range: [-1, 1], margin: 0.05}
