import pytest

from tasks.project.problems import InputError
from tasks.project.settings import load_settings, parse_duration


@pytest.mark.parametrize(
    ("typed", "seconds"),
    [
        *(("90s", 90), ("10m", 600), ("10 MIN", 600), (0, 0)),
        *((typed, 5400) for typed in ("1h30m", "1.5 hours", "30m 1h")),
    ],
)
def test_durations(typed, seconds):
    assert parse_duration(typed) == seconds


@pytest.mark.parametrize("typed", ["10", "-5m", "", "soon", "500ms", "1,5h"])
def test_a_duration_is_not_guessed(typed):
    with pytest.raises(ValueError, match="Give its unit"):
        parse_duration(typed)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('format = 1\nbudgte = "1h"', 'remeasure.toml:2: budgte: .*Did you mean "budget"'),
        ("budget = 10m", "not valid TOML.*line 1.*quotes"),
        ("[devices]\n\ncpu_runs = -1", "remeasure.toml:3: devices.cpu_runs: It should be greater"),
        ('[devices]\ngpus = ["cuda:0"]', 'remeasure.toml:2: devices.gpus: "cuda:0" names no card'),
        ("[devices]\ngpus = [0, 0]", "listed twice"),
        ("[devices]\ngpus = true", "names no card"),
        ("[devices]\ngpus = 2", "the card 2, or 2 cards"),
        ('[devices]\ncluster = "http://box:8787/status"', "the Dask scheduler's address"),
        ('[devices]\npool = "a/b"', "letters, digits and dashes"),
        ("retry_delays = [10, 60]", "Give its unit"),
        ('retry_delays = "10s 1m 5m"', "retry_delays.* is several lengths of time"),
        ('[checks]\nretry_delays = ["1m"]', ":2: checks.retry_delays: Move it up, above"),
        ('[devices]\nbudget = "1h"', ":2: devices.budget: Move it up, above"),
        ("[checks]\n\ngpus = [0]", r":3: checks.gpus: Move it under \[devices\]"),
        ('cron = "0 2 * * *"', r":1: cron: Move it under \[schedule\]"),
        ('github = "lab/record"', r"Write \[github\] on a line of its own"),
        ("[devices]\n[devices]", "twice.*line 2.*Merge the two"),
        ("[devices]\ncpu_runs = 1\ncpu_runs = 2\n", "line 3.*Merge the two"),
        ('[github]\nrepository = "record"', "remeasure.toml:2: github.repository: .*OWNER/NAME"),
        ('[github]\nrepository = "lab/.."', "OWNER/NAME"),
        ('[github]\nproject = "a --> b"', "letters, digits and dashes"),
        ('[github]\napi_url = "http://example.com"', "Plain http is only for this machine"),
        ('[github]\napi_url = "http://127.0.0.1.example.com"', "Plain http"),
        ('[github]\napi_url = "https://ann:secret@example.com"', "from the environment"),
        ('[github]\napi_url = "example.com"', "starts with https://"),
        ("format = 2\nnovelty = 1", "reads format 1, not 2"),
    ],
)
def test_bad_settings(lab, text, expected):
    lab.write("remeasure.toml", text)
    with pytest.raises(InputError, match=expected):
        load_settings(lab.project)


def test_a_check_may_be_named_like_a_setting(lab):
    lab.write("remeasure.toml", 'schedule = "@daily"\n[checks]\nbudget = "Info"\ngpus = false')
    assert load_settings(lab.project).checks == {"budget": "info", "gpus": "off"}


def test_an_empty_settings_file_has_the_defaults_of_a_new_one(lab):
    new = load_settings(lab.project)
    lab.write("remeasure.toml", "")
    assert load_settings(lab.project).model_dump() == new.model_dump()


@pytest.mark.parametrize(
    "typed", ["lab/a.b", "https://github.com/lab/a.b/", "git@github.com:lab/a.b.git"]
)
def test_a_repository_may_be_pasted(lab, typed):
    lab.write("remeasure.toml", f'[github]\nrepository = "{typed}"')
    assert load_settings(lab.project).github.repository == "lab/a.b"


@pytest.mark.parametrize("typed", ["[0, 3]", '["0", "3"]', '"0,3"', '"0, 3"'])
def test_cards_may_be_listed_as_for_cuda(lab, typed):
    lab.write("remeasure.toml", f"[devices]\ngpus = {typed}")
    assert load_settings(lab.project).devices.gpus == ["0", "3"]
