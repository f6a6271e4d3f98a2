"""Probing, naming and locking cards, against stand-ins for NVIDIA's driver and torch's kernels."""

from contextlib import ExitStack
from functools import partial

import pytest

from tasks.project.settings import Devices
from tasks.runs import devices, processes
from tasks.runs.execute import Hardware, execute
from tasks.runs.outcomes import RunCallbacks
from tasks.runs.skipped_cards import probe_cards
from tests.tasks.runs.stand_in_cards import build_driver, install_cards, uuid
from tests.tasks.runs.support import Listener, attempt, runs_of, write_study

OLD_DRIVER = (
    "The NVIDIA driver on your system is too old (found version 12040). Please update your GPU "
    "driver by downloading and installing a new version."
)
OLD_CARD = (
    "CUDA error: no kernel image is available for execution on the device\n"
    "CUDA kernel errors might be asynchronously reported at some other API call."
)
NO_KERNEL = f"torch cannot run a kernel on it ({OLD_CARD.splitlines()[0]})"
SAYS_ITS_CARD = 'finish(versions={k: v for k, v in os.environ.items() if k.startswith("CUDA_")})'


@pytest.fixture(scope="module")
def driver(tmp_path_factory):
    return build_driver(tmp_path_factory.mktemp("driver"))


@pytest.fixture
def machine(driver, monkeypatch, no_driver):
    return partial(install_cards, driver, monkeypatch)


@pytest.mark.parametrize(
    ("failure", "reason"),
    [
        (OLD_DRIVER, "The NVIDIA driver on your system is too old (found version 12040)"),
        (OLD_CARD, "CUDA error: no kernel image is available for execution on the device"),
        ("crash", "the probe was ended by a signal: Killed"),
    ],
)
def test_a_card_that_cannot_run_a_kernel_is_skipped_with_the_reason(machine, failure, reason):
    machine("ab", a=failure)
    assert devices.cards(Devices()) == [uuid("b")]
    assert devices.card_warnings(Devices()) == [
        f"Skipped card 0 (GPU-aaaaaaaa): torch cannot run a kernel on it ({reason})."
    ]


@pytest.mark.parametrize(
    "failure",
    ["CUDA error: out of memory", "CUDA error: CUDA-capable device(s) is/are busy or unavailable"],
)
def test_a_card_that_another_program_holds_is_not_skipped(machine, failure):
    machine("a", a=failure)
    assert (devices.cards(Devices()), devices.card_warnings(Devices())) == ([uuid("a")], [])


def test_with_no_usable_card_runs_take_a_core_or_wait_and_every_command_says_why(lab, machine):
    machine("a", a=OLD_CARD)
    write_study(lab, "finish()", "seeds: 1\ndevice: gpu", name="big")
    write_study(lab, "finish()", "seeds: 1", name="small")
    lab.check()
    big, small = lab.plan()
    warning = f"Skipped card 0 (GPU-aaaaaaaa): {NO_KERNEL}."
    why = f"it needs a GPU, and none can be used: card 0 (GPU-aaaaaaaa): {NO_KERNEL}"
    assert f"1 run of big: {why}" in lab.command("status").out
    assert probe_cards(lab.project) == [warning]
    assert attempt(lab, small).record.device == "cpu"
    assert (attempt(lab, big).state, attempt(lab, big).detail) == ("waiting", why)
    assert warning in lab.command("status").out and warning in lab.command("plan").out
    assert why in lab.command("try", "big").err

    (lab.root / "studies/big.yaml").unlink()
    lab.check()
    assert probe_cards(lab.project) == []
    assert "Skipped" not in lab.command("status").out


def test_a_failing_driver_is_named_and_a_machine_with_no_card_has_no_warning(machine, monkeypatch):
    machine("")
    assert (devices.cards(Devices()), devices.card_warnings(Devices())) == ([], [])
    machine("a")
    monkeypatch.setenv("STAND_IN_ERROR", "803")
    assert devices.cards(Devices()) == devices.cards(Devices(gpus=[0])) == []
    assert "driver fails (system has unsupported display" in devices.card_warnings(Devices())[0]


def test_a_listed_card_is_skipped_if_it_is_missing_or_faulty(machine):
    machine("ab", b="CUDA error: uncorrectable ECC error encountered")
    settings = Devices(gpus=[0, 1, 2])
    assert devices.cards(settings) == [uuid("a")]
    faulty, missing = devices.card_warnings(settings)
    assert faulty.startswith("Skipped card 1 (GPU-bbbbbbbb): ") and "ECC" in faulty
    assert missing == "Skipped card 2: NVIDIA's driver finds no such card."


def test_a_listed_card_that_our_torch_cannot_use_still_serves_a_command(lab, machine):
    machine("a", a=OLD_CARD)
    assert attempt(lab, runs_of(lab, "finish()")[0], gpus=[0]).record.device == "cuda"
    assert devices.card_warnings(Devices(gpus=[0])) == [
        f"Skipped card 0 (GPU-aaaaaaaa) for the built-in trainers: {NO_KERNEL}."
    ]


@pytest.mark.parametrize(
    ("wanted", "listed", "given"),
    [("any", ["0", "1"], [uuid("b")]), ("any", ["0"], [""]), ("gpu", ["0"], [])],
)
def test_a_built_in_trainer_never_gets_such_a_card(
    lab, machine, monkeypatch, wanted, listed, given
):
    def supervise(*_, environment, **__):
        seen.append(environment["CUDA_VISIBLE_DEVICES"])
        return 1, False

    machine("ab", a=OLD_CARD)
    lab.write("text.txt", "a line\n" * 2000)
    study = f"trainer: language_model\ncorpus: {{path: text.txt}}\ndevice: {wanted}"
    lab.write("studies/s.yaml", f"id: s\narms: [{{positions: learned}}]\n{study}")
    run, seen = lab.unrun()[0], []
    monkeypatch.setattr(processes, "supervise", supervise)
    outcome = execute(lab.project, run, Hardware(listed), RunCallbacks(lambda: True, *[print] * 3))
    assert seen == given
    if not given:
        assert (outcome.state, outcome.retry) == ("waiting", "elsewhere")
        assert NO_KERNEL in outcome.detail
    elif given == [""]:
        assert NO_KERNEL in (lab.project.workdir(run.run_id) / "log.txt").read_text()


def test_with_no_driver_to_ask_listed_cards_are_taken_as_named():
    assert (devices.cards(Devices()), devices.cards(Devices(gpus=[3, 5]))) == ([], ["3", "5"])


@pytest.mark.parametrize(
    ("visible", "listed", "expected"),
    [
        (None, None, "abC"),
        ("2,0", None, "Ca"),
        ("", None, ""),
        ("2", [1], "b"),
        (None, [0, "GPU-aaaa", 2, uuid("C")], "aC"),
    ],
)
def test_cards_are_named_by_uuid_however_they_are_listed(
    machine, monkeypatch, visible, listed, expected
):
    machine("abC")
    if visible is not None:
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    settings = Devices() if listed is None else Devices(gpus=listed)
    assert devices.cards(settings) == [*map(uuid, expected)]


def test_a_run_sees_its_cards_uuid_and_numbers_follow_the_pci_bus(lab, machine):
    machine("ab")
    listener = Listener()
    told = attempt(lab, runs_of(lab, SAYS_ITS_CARD)[0], gpus=[1], listener=listener).record.versions
    assert (told["CUDA_VISIBLE_DEVICES"], told["CUDA_DEVICE_ORDER"]) == (uuid("b"), "PCI_BUS_ID")
    assert listener.starts[0][1] == "card GPU-bbbbbbbb"


@pytest.mark.parametrize(
    ("first", "second", "shared"),
    [
        # Under Slurm's cgroups, each job sees only its own cards, and numbers them from 0.
        (("a", "0"), ("b", "0"), False),
        (("ab", "1"), ("b", "0"), True),
        (("ab", "0"), ("ab", "GPU-aaaa"), True),
        (("A", "0"), ("B", "0"), False),
        (("A", "0"), ("AB", uuid("A")), True),
    ],
)
def test_a_lock_belongs_to_the_card_and_not_to_its_number(lab, machine, first, second, shared):
    def delayed(why):
        waits.append(why)
        holder.close()

    run, waits = runs_of(lab, "finish()")[0], []
    machine(first[0])
    with ExitStack() as holder:
        holder.enter_context(devices.free_card(devices.cards(Devices(gpus=[first[1]])), 1, None))
        machine(second[0])
        callbacks = RunCallbacks(lambda: True, delayed, print, print)
        assert execute(lab.project, run, Hardware([second[1]]), callbacks).state == "finished"
    assert bool(waits) == shared
