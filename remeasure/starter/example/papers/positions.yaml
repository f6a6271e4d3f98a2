# Not a paper: two figures from a tutorial's page on absolute positions, about a small language
# model of its own. They are mean cosines between the vectors of positions 0 to 63.
format: 1
id: positions
title: Absolute Positions
second_hand: true
claims:
  - id: neighbours
    kind: value
    value: 0.986
    metric: position_similarity
    factors: {positions: learned, distance: 1}

  - id: thirty-apart
    kind: value
    value: 0.402
    metric: position_similarity
    factors: {positions: learned, distance: 30}

  - id: similarity-falls-with-distance
    kind: trend
    metric: position_similarity
    factor: distance
    direction: falls
    scope: {positions: learned}
