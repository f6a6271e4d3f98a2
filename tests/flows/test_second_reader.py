"""A whole night against a real model, served on loopback by `transformers serve`."""

import socket
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import pytest

from tasks.project.answers import answer_files, read_answer
from tasks.project.settings import load_settings
from tasks.second_reader import preview
from tests.processes import Command, eventually
from tests.tasks.second_reader.support import write_project

pytestmark = pytest.mark.slow

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
FILES = ("config.json", "generation_config.json", "tokenizer.json", "tokenizer_config.json")
LIMIT = 1700


@pytest.fixture
def model_folder():
    hub = pytest.importorskip("huggingface_hub")
    pytest.importorskip("transformers")
    try:
        paths = [hub.hf_hub_download(MODEL, it) for it in (*FILES, "model.safetensors")]
    except Exception as error:
        pytest.skip(f"{MODEL} cannot be had: {error}")
    return Path(paths[0]).parent


@contextmanager
def served(folder):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]

    def is_up():
        assert server.poll() is None, server.output
        with suppress(httpx.TransportError):
            return httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success

    with Command(
        *("python", "-m", "transformers.cli.transformers", "serve", folder),
        *("--host", "127.0.0.1", "--port", port, "--device", "cpu", "--dtype", "float32"),
        cwd=folder,
        HF_HUB_OFFLINE=1,
        HF_HUB_DISABLE_UPDATE_CHECK=1,
        OMP_NUM_THREADS=1,
    ) as server:
        eventually(is_up)
        yield f"http://127.0.0.1:{port}/v1"


def test_a_night_asks_a_real_model_within_its_limit(model_folder, lab, shared_server):
    with served(model_folder) as endpoint:
        settings = f"tokens_per_night = {LIMIT}\nreply_tokens = 48\ntemperature = 0"
        write_project(lab, endpoint, model_folder, settings)
        with shared_server.night(lab.project) as night:
            assert night.result() == []

    answers = [read_answer(lab.project, it) for it in answer_files(lab.project, "gated")]
    assert "contradictions" in [it.topic for it in answers]
    assert 300 < sum(it.tokens for it in answers) <= LIMIT
    # What was answered is not asked again, and the rest waits for another night.
    planned, left = preview(lab.project, load_settings(lab.project).second_reader)
    assert len(planned) + left == 3 - len(answers) > 0
    assert lab.column("select state from nights") == ["finished"]
    loaded = "select state from internal.sources where kind = 'second_reading'"
    assert lab.column(loaded) == ["loaded"]
    assert lab.rows("from tickets join findings using (finding_key) where method = 'model'") == []
