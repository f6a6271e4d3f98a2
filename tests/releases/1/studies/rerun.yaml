id: rerun
tests: [vision/gain]
trainer: {command: [train]}
seeds: 1
