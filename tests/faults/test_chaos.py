"""A short, seeded `make chaos`."""

import subprocess
import sys

import pytest

from benchmarks.chaos.__main__ import may_mount
from benchmarks.chaos.life import ROOT

pytestmark = pytest.mark.slow


def test_killed_nights_and_full_disks_end_as_an_undisturbed_night():
    fills = 3 if may_mount() else 0
    # With this seed, kills fall on a result, the training and a snapshot, and the disk fills
    # under a new warehouse, Prefect's start and the training.
    options = ["--kills", "3", "--fills", str(fills), "--seed", "85570"]
    command = [sys.executable, "-m", "benchmarks.chaos", *options]
    finished = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert finished.returncode == 0, finished.stdout + finished.stderr
    assert "training: killed the night alone" in finished.stdout
    if not fills:
        pytest.skip("the kills passed, but this machine allows no small disk to fill")
    for phase in ("making the warehouse", "Prefect's start", "training"):
        assert f"{phase}: left 0 bytes free" in finished.stdout
    assert finished.stdout.count("said so and stopped") == fills
