id: sgc-citeseer
tests: [wu2019/citeseer]
scale: full
dataset: citeseer
trainer:
  folder: SGC
  environment: [torch==2.13.0, numpy==2.4.6, scipy==1.17.1, networkx==3.6.1, scikit-learn==1.9.1]
  command: [python, citation.py, --dataset, "{dataset}", --tuned, --epochs, "{epochs}", --seed, "{seed}"]
  metrics:
    - {name: accuracy, split: test, output: 'Test Accuracy: (\S+)', unit: fraction}
    - {name: accuracy, split: dev, output: 'Validation Accuracy: (\S+)', unit: fraction}
config: {epochs: 150}
seeds: 10
device: cpu
