import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from flows.executors.local import LocalExecutor
from tasks.project.settings import Devices
from tasks.runs.scheduler import RunScheduler
from tests.processes import eventually, is_alive
from tests.tasks.runs.support import (
    Listener,
    attempt,
    runs_of,
    scheduler,
    write_study,
)

# It stays until as many runs as there are slots have begun, so that all are seen in use at once.
RECORDS_ITS_CARD = """
    began = time.time()
    pathlib.Path(f"began-{job['seed']}").touch()
    while len(list(pathlib.Path().glob("began-*"))) < job["config"]["together"]:
        time.sleep(0.02)
    card = os.environ["CUDA_VISIBLE_DEVICES"]
    finish(versions={"card": card, "began": str(began), "ended": str(time.time())})
"""


def most_at_once(outcomes):
    """For each card, the most runs that were on it at one moment."""
    spans = {}
    for outcome in outcomes:
        assert outcome.record.device == "cuda"
        told = outcome.record.versions
        spans.setdefault(told["card"], []).append((float(told["began"]), float(told["ended"])))
    return {
        card: max(sum(began <= moment < ended for began, ended in runs) for moment, _ in runs)
        for card, runs in spans.items()
    }


@pytest.mark.parametrize("slots", [1, 2])
def test_runs_are_spread_over_the_cards_and_share_no_slot(lab, slots):
    runs = runs_of(lab, RECORDS_ITS_CARD, f"seeds: 6\nconfig: {{together: {2 * slots}}}")
    outcomes = scheduler(lab, gpus=[3, 5], runs_per_gpu=slots).work(runs)
    assert most_at_once(outcomes) == {"3": slots, "5": slots}


def test_two_projects_on_one_machine_share_no_slot(new_lab):
    script = RECORDS_ITS_CARD.replace("card =", "time.sleep(0.2); card =")
    labs = [new_lab(), new_lab()]
    queues = [runs_of(lab, script, "seeds: 2\nconfig: {together: 1}") for lab in labs]
    with ThreadPoolExecutor(2) as nights:
        first, second = nights.map(
            lambda lab, runs: scheduler(lab, gpus=[0]).work(runs), labs, queues
        )
    assert most_at_once(first + second) == {"0": 1}


def test_the_slot_of_a_killed_holder_returns_once_its_trainer_has_checkpointed(new_lab):
    holder, waiter = new_lab(), new_lab()
    script = """
        def checkpoint(*_):
            wait_for("may-end")
            sys.exit(pathlib.Path("checkpoint").touch())
        signal.signal(signal.SIGTERM, checkpoint)
        pathlib.Path(f"pid-{os.getpid()}").touch()
        time.sleep(600)
    """
    (holder.root / "night").write_bytes(pickle.dumps((holder, runs_of(holder, script)[0])))
    night = (
        "import pickle, sys; from tests.tasks.runs.support import attempt;"
        "attempt(*pickle.load(open(sys.argv[1], 'rb')), gpus=[0], budget=600)"
    )
    checkpoint = str(holder.root / "checkpoint")
    run = runs_of(waiter, f"finish(os.path.exists({checkpoint!r}) * 100.0)", "device: gpu")[0]
    listener = Listener()
    command = [sys.executable, "-c", night, holder.root / "night"]
    with (
        subprocess.Popen(command, cwd=Path(__file__).parents[3]) as killed,
        ThreadPoolExecutor(1) as background,
    ):
        try:
            (trainer,) = eventually(lambda: list(holder.root.glob("pid-*")))
        finally:
            killed.kill()
        killed.wait()
        waiting = background.submit(attempt, waiter, run, gpus=[0], listener=listener)
        eventually(lambda: listener.delays)
        holder.write("may-end", "")
    assert listener.delays == ["another night or worker holds every slot on the cards"]
    assert waiting.result().record.metrics[0].value == 100
    assert not is_alive(int(trainer.name.removeprefix("pid-")))


def test_a_study_that_needs_a_card_waits_and_the_rest_go_on(lab):
    write_study(lab, "finish()", "seeds: 1\ndevice: gpu\npriority: 9", name="big")
    write_study(lab, "finish()", "seeds: 1", name="small")
    listener = Listener()
    big, small = scheduler(lab, listener=listener, gpus=[]).work(lab.plan())
    assert (big.state, small.state) == ("waiting", "finished")
    assert [big.detail] == listener.delays == ["it needs a GPU, and there is none"]


def test_runs_that_queue_for_a_card_do_not_hold_up_the_cores(lab):
    write_study(lab, "wait_for('core'); finish()", "seeds: 4\npriority: 9", name="big")
    write_study(lab, "pathlib.Path('core').touch(); finish()", "seeds: 1\ndevice: cpu")
    outcomes = scheduler(lab, gpus=[0], cpu_runs=1).work(lab.plan())
    assert [outcome.record.device for outcome in outcomes] == ["cuda"] * 4 + ["cpu"]


def test_a_higher_prioritys_next_look_goes_before_a_lower_ones_first(lab):
    write_study(lab, "finish()", "seeds: 2\npriority: 1", name="urgent")
    write_study(lab, "finish()", "seeds: 1", name="idle")
    idle, first, second = lab.unrun()
    listener = Listener()
    scheduler(lab, listener=listener, cpu_runs=1).work([idle, first], lambda: [idle, second])
    assert [run for run, _ in listener.starts] == [first, second, idle]


def test_runs_wait_once_the_budget_or_the_studys_hours_are_spent(lab):
    write_study(lab, "time.sleep(60)", "seeds: 2\nmax_hours: 0.00001\npriority: 1", name="long")
    write_study(lab, "finish()", "seeds: 1")
    runs = lab.plan()
    assert "budget is spent" in attempt(lab, runs[0], budget=0).detail
    cut, unstarted, other = scheduler(lab, cpu_runs=1).work(runs)
    assert "stopped partway" in cut.detail
    assert (unstarted.detail, other.state) == ("the study's max_hours are spent", "finished")


@pytest.mark.parametrize(
    ("failure", "transient"),
    [
        ("os.kill(os.getpid(), signal.SIGKILL)", True),
        ("sys.exit(75)", True),
        ("sys.exit(143)", True),
        ("sys.exit(finish(status='interrupted'))", True),
        ("sys.exit('torch.OutOfMemoryError: CUDA out of memory. Tried to allocate')", True),
        ("sys.exit('RuntimeError: CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling')", True),
        ("os.abort()", False),
        ("1 / 0", False),
        ("sys.exit()", False),
    ],
)
def test_only_a_transient_failure_is_tried_again(lab, failure, transient):
    run = runs_of(lab, f"if tries() == 1: {failure}\nfinish()")[0]
    assert attempt(lab, run, delays=[0]).state == ("finished" if transient else "crashed")


def test_retries_back_off_without_holding_the_slot_and_then_give_up(lab):
    script = "print(time.time(), file=open('times', 'a')); sys.exit(print('preempted') or 75)"
    write_study(lab, script, "seeds: 1\npriority: 1", name="flaky")
    write_study(lab, "finish()", "seeds: 1")
    listener = Listener()
    flaky, _ = scheduler(lab, listener=listener, delays=[0.5, 1], cpu_runs=1).work(lab.plan())
    assert [run.study_id for run, _ in listener.starts] == ["flaky", "s", "flaky", "flaky"]
    first, second, third = map(float, (lab.root / "times").read_text().split())
    assert (second - first >= 0.5, third - second >= 1) == (True, True)
    assert flaky.detail.startswith("Tried 3 times. The trainer exited with status 75.")
    log = flaky.detail.rpartition("Its log is ")[2].removesuffix(".")
    assert (lab.root / log).read_text().endswith("preempted\n")


def test_stopping_a_night_does_not_wait_out_a_back_off(lab):
    class StopsOnDelay(Listener):
        def delayed(self, run, why):
            self.stop_requested.set()

    run = runs_of(lab, "sys.exit(75)")[0]
    outcome = attempt(lab, run, listener=StopsOnDelay(), delays=[10**6], budget=10**7)
    assert (outcome.state, "status 75" in outcome.detail) == ("crashed", True)


def test_a_night_waits_for_its_only_card_to_return_rather_than_train_on_a_core(lab):
    class Rebooting(LocalExecutor):
        """Its card is away from the end of the first run until a run is seen to miss it."""

        def slots(self):
            away = listener.starts and not listener.delays
            return [slot for slot in super().slots() if slot.device == "cpu" or not away]

    listener = Listener()
    machine = Rebooting(lab.project, Devices(gpus=[0]))
    outcomes = RunScheduler([machine], 60, [60], listener).work(
        runs_of(lab, "finish()", "seeds: 2")
    )
    assert [outcome.record.device for outcome in outcomes] == ["cuda"] * 2
    assert listener.delays == ["it waits for a machine that has gone away"]
