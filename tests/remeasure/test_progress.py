import pytest

from remeasure.cli.progress import ProgressBars


@pytest.mark.parametrize("stopped", [True, False])
def test_a_request_to_stop_is_answered_once(stopped, capsys):
    bars = ProgressBars()
    with bars.showing():
        if stopped:
            bars.stop_requested.set()
    assert capsys.readouterr().out.count("Stopping.") == int(stopped)
