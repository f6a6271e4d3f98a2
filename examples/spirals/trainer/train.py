"""Trains a network with one hidden layer to tell two spirals apart. Needs only Python.

Usage: python3 train.py JOB RESULT
"""

import json
import math
import pickle
import random
import signal
import sys
import threading
from pathlib import Path

TRY_AGAIN = 75
ACTIVATIONS = {
    # The function, and its slope in terms of its output.
    "tanh": (math.tanh, lambda output: 1 - output * output),
    "relu": (lambda x: max(x, 0.0), lambda output: float(output > 0)),
}
MOMENTUM = {"sgd": 0.0, "momentum": 0.9}


def spirals(count, seed):
    """Points, as (x, y, 1), with their labels. They are the same for every run."""
    draw, points = random.Random(seed), []
    for label in [0, 1] * (count // 2):
        radius = 3 * math.sqrt(draw.random())
        angle = math.pi * (radius + label)
        x, y = (radius * along(angle) + draw.gauss(0, 0.15) for along in (math.cos, math.sin))
        points.append(((x, y, 1.0), label))
    return points


def fresh_state(width, seed):
    """All that a checkpoint needs. A unit has three weights in, and one out."""
    draw = random.Random(seed)
    units = [[draw.gauss(0, 1), draw.gauss(0, 1), draw.gauss(0, 1), 0.0] for _ in range(width)]
    return {"epoch": 0, "draw": draw, "units": units, "velocities": [[0.0] * 4 for _ in units]}


def forward(units, activation, point):
    """Each unit's output, and the probability of the label 1."""
    x, y, _ = point
    outputs = [activation(a * x + b * y + bias) for a, b, bias, _ in units]
    logit = sum(unit[3] * output for unit, output in zip(units, outputs, strict=True))
    return outputs, (1 + math.tanh(logit / 2)) / 2


def train_epoch(state, points, factors, learning_rate):
    activation, slope = ACTIVATIONS[factors["activation"]]
    momentum = MOMENTUM[factors["optimizer"]]
    for point, label in state["draw"].sample(points, len(points)):
        outputs, probability = forward(state["units"], activation, point)
        error = probability - label
        for unit, velocity, output in zip(
            state["units"], state["velocities"], outputs, strict=True
        ):
            back = error * unit[3] * slope(output)
            for at, gradient in enumerate((back * point[0], back * point[1], back, error * output)):
                velocity[at] = momentum * velocity[at] + gradient
                unit[at] -= learning_rate * velocity[at]
    state["epoch"] += 1


def accuracy(state, points, factors):
    activation, _ = ACTIVATIONS[factors["activation"]]
    right = [(forward(state["units"], activation, at)[1] > 0.5) == label for at, label in points]
    return 100 * sum(right) / len(right)


def save(path, content):
    """A kill leaves the old file or the new, never half of one."""
    temporary = path.with_suffix(".tmp")
    temporary.write_bytes(content)
    temporary.replace(path)


def main(job_path, result_path):
    asked_to_stop = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: asked_to_stop.set())
    job = json.loads(Path(job_path).read_text(encoding="utf-8"))
    factors, config, workdir = job["factors"], job["config"], Path(job["workdir"])

    checkpoint = workdir / "checkpoint.pickle"
    if checkpoint.exists():
        state = pickle.loads(checkpoint.read_bytes())
        print(f"Resuming after epoch {state['epoch']}.")
    else:
        state = fresh_state(config["width"], job["seed"])
    points = spirals(400, "train")
    while state["epoch"] < config["epochs"]:
        train_epoch(state, points, factors, config["learning_rate"])
        progress = {"step": state["epoch"], "steps": config["epochs"]}
        save(workdir / "progress.json", json.dumps(progress).encode())
        if asked_to_stop.is_set():
            save(checkpoint, pickle.dumps(state))
            print(f"Stopped after epoch {state['epoch']}.")
            return TRY_AGAIN

    score = accuracy(state, spirals(1000, "test"), factors)
    print(f"Test accuracy: {score}")
    metrics = [{"name": "accuracy", "value": score, "split": "test"}]
    result = {"format": 1, "status": "completed", "metrics": metrics}
    save(Path(result_path), json.dumps(result).encode())
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
