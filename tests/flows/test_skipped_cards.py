import logging

import pytest

from tests.tasks.runs.stand_in_cards import build_driver, forget_cards, install_cards
from tests.tasks.runs.support import write_study


@pytest.mark.slow
def test_a_night_says_why_it_skips_a_card_and_trains_on_a_core(
    lab, shared_server, tmp_path, monkeypatch, request
):
    request.addfinalizer(forget_cards)
    install_cards(build_driver(tmp_path), monkeypatch, "a", a="The driver is too old")
    write_study(lab, "finish()", "seeds: 1")
    with shared_server.night(lab.project) as night:
        (outcome,) = night.result()
    assert outcome.record.device == "cpu"
    # Only this level of Prefect's log reaches the terminal.
    loud = shared_server.all("logs", logs={"level": {"ge_": logging.CRITICAL}})
    warning = (
        "Skipped card 0 (GPU-aaaaaaaa): torch cannot run a kernel on it (The driver is too old)."
    )
    assert warning in [entry["message"] for entry in loud]
    assert warning in lab.command("status").out
