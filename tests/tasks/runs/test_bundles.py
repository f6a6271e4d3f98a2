import os

import pytest

from tasks.project.problems import InputError
from tasks.runs.remote import bundles
from tests.tasks.runs.support import runs_of


def sent(lab, run):
    return {typed: set(files) for typed, files in bundles.bundles_for(lab.project, run).items()}


def test_a_trainers_folder_goes_without_secrets_or_environments(lab):
    own = {"s.py", "net/layers.py", "classes.json"}
    for name in (*own, ".env", ".git/HEAD", "env/pyvenv.cfg", "env/lib/a.py", "__pycache__/s.pyc"):
        lab.write(f"code/{name}", "")
    assert sent(lab, runs_of(lab, "finish()", folder="code")[0]) == {"code": own}


def test_of_the_projects_own_folder_only_code_goes(lab):
    lab.write("sources/paper.pdf", "")
    lab.write("lib/net.py", "")
    lab.write("bin/prepare", "").chmod(0o755)
    code = sent(lab, runs_of(lab, "finish()")[0])["."]
    assert code == {"s.py", "lib/net.py", "bin/prepare", "studies/s.yaml", "vocabulary.yaml"}


def test_files_arrive_as_they_were_even_from_1970_and_a_script_stays_executable(lab, tmp_path):
    lab.write("code/bin/prepare.sh", "echo").chmod(0o755)
    os.utime(lab.write("code/é.txt", "old"), (0, 0))
    bundle = bundles.bundles_for(lab.project, runs_of(lab, "finish()", folder="code")[0])["code"]
    for _ in range(2):
        bundles.unpack([*bundles.pack(bundle)], tmp_path / "worker/code")
    assert os.access(tmp_path / "worker/code/bin/prepare.sh", os.X_OK)
    assert (tmp_path / "worker/code/é.txt").read_text() == "old"
    assert [it.name for it in (tmp_path / "worker").iterdir()] == ["code"]


def test_a_folder_past_the_limit_is_refused_and_a_whole_path_is_not_sent(lab):
    with lab.write("code/weights.bin", "").open("wb") as sparse:
        sparse.truncate(bundles.MOST_CODE_BYTES + 1)
    with pytest.raises(InputError, match="too large to send"):
        sent(lab, runs_of(lab, "finish()", folder="code")[0])
    assert sent(lab, runs_of(lab, "finish()", folder=str(lab.root / "code"))[0]) == {}
