"""The example that runs others' code. That code is not here, so its studies are only planned."""

import shutil
from pathlib import Path

from tasks.runs.trial import shown_command

EXAMPLE = Path(__file__).parents[2] / "examples" / "sgc"


def test_the_studies_are_short_and_give_the_commands_of_the_authors_readme(lab):
    for folder in ("papers", "studies"):
        shutil.copytree(EXAMPLE / folder, lab.root / folder, dirs_exist_ok=True)
    lab.write("SGC/citation.py", "")
    assert {" ".join(shown_command(run).words) for run in lab.unrun() if run.seed == 2} == {
        "python citation.py --dataset cora --tuned --epochs 100 --seed 2",
        "python citation.py --dataset citeseer --tuned --epochs 150 --seed 2",
    }
    assert all(len(it.read_text().splitlines()) < 20 for it in EXAMPLE.glob("studies/*"))
