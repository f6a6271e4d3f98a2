"""Evaluations of tiny checkpoints, in this process, since importing transformers takes seconds."""

import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib import import_module, util
from unittest.mock import patch

import pytest

from models.evaluation import checkpoint
from models.evaluation.classification import label_ids, refuse_swapped_labels
from models.protocol import Job, JobError
from models.protocol.evaluation import EVALUATORS, WAITING_FILE, EvaluationSettings

WORDS = ["<pad>", "</s>", "<unk>", "good", "bad", "film", "very", "a"]
TASK = """\
task: last_word
dataset_path: not/reachable
output_type: loglikelihood
test_split: test
doc_to_text: "{{start}}"
doc_to_target: " {{end}}"
metric_list: [{metric: acc, aggregation: mean, higher_is_better: true}]
"""
needs_extra = pytest.mark.skipif(not util.find_spec("lm_eval"), reason="needs the eval extra")


@pytest.fixture(scope="module", autouse=True)
def own_environment(tmp_path_factory):
    """The libraries read these on import, which comes before a trainer could set them here."""
    cache = {"HF_DATASETS_CACHE": str(tmp_path_factory.mktemp("datasets"))}
    with patch.dict(os.environ, checkpoint._PRIVACY | checkpoint._NO_REMOTE_CODE | cache):
        yield


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    """A classifier that always says POSITIVE, a language model that says `good`, and a T5."""
    import tokenizers
    import torch
    import transformers as hf

    vocabulary = {word: at for at, word in enumerate(WORDS)}
    splitter = tokenizers.Tokenizer(tokenizers.models.WordLevel(vocabulary, "<unk>"))
    splitter.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    tokenizer = hf.PreTrainedTokenizerFast(
        tokenizer_object=splitter, pad_token="<pad>", eos_token="</s>", unk_token="<unk>"
    )
    torch.manual_seed(0)
    shared = {"vocab_size": len(WORDS), "pad_token_id": 0, "eos_token_id": 1}
    config = hf.GPT2Config(n_embd=8, n_layer=1, n_head=1, bos_token_id=1, **shared)
    config.id2label = {0: "NEGATIVE", 1: "POSITIVE"}
    classifier, writer = hf.GPT2ForSequenceClassification(config), hf.GPT2LMHeadModel(config)
    with torch.no_grad():
        for model, head, row in ((classifier, classifier.score, 1), (writer, writer.lm_head, 3)):
            model.transformer.ln_f.weight.zero_()
            model.transformer.ln_f.bias.fill_(1)
            head.weight[row] = 1
    sizes = {"d_model": 8, "d_kv": 4, "d_ff": 8, "num_layers": 1, "num_heads": 1}
    t5 = hf.T5ForConditionalGeneration(hf.T5Config(decoder_start_token_id=3, **sizes, **shared))
    root = tmp_path_factory.mktemp("checkpoints")
    for name, model in {"classifier": classifier, "writer": writer, "translator": t5}.items():
        model.save_pretrained(root / name)
        tokenizer.save_pretrained(root / name)
    return root


def evaluate(trainer, workdir, config, files=None, **folders):
    """The exit status, and the result if there is one."""
    corpus = {"source": "en", "target": "de", "files": {"test": {}}}
    for part, (name, text) in (files or {}).items():
        (workdir / name).write_text(text, encoding="utf-8")
        corpus["files"]["test"][part] = str(workdir / name)
    corpus["folders"] = {
        key: {"path": str(it), "checksum": "c0ffee"} for key, it in folders.items()
    }
    job, result = workdir / "job.json", workdir / "result.json"
    fields = {"run_id": "r", "factors": {}, "seed": 1, "device": "cpu", "workdir": str(workdir)}
    Job(config={"model": "tiny", **config}, corpus=corpus, **fields).write(job)
    module = import_module(EVALUATORS[trainer])
    status = checkpoint.run_evaluation(trainer, module.evaluate, [str(job), str(result)])
    return status, json.loads(result.read_text()) if result.exists() else None


REVIEWS = {"examples": ("a.tsv", 'sentence\tlabel\n"good\t1\nvery bad\t0\na film\t1\nbad\t1\n')}


@needs_extra
def test_a_classifier_is_scored_with_its_revision_and_protocol(folders, tmp_path):
    config = {"limit": 3, "batch_size": 2}
    _, result = evaluate(
        "hf_classification", tmp_path, config, REVIEWS, model=folders / "classifier"
    )
    scores = {it["name"]: round(it["value"], 1) for it in result["metrics"]}
    assert scores == {"accuracy": 66.7, "f1": 80.0, "macro_f1": 40.0, "mcc": 0.0}
    assert result["metrics"][0]["note"].endswith("(2 of 3 are right), on 3 of 4 examples.")
    assert result["versions"]["revision"] == "sha256:c0ffee"


@needs_extra
def test_a_checkpoint_with_no_classifier_is_not_scored_at_random(folders, tmp_path, capsys):
    assert evaluate("hf_classification", tmp_path, {}, REVIEWS, model=folders / "writer")[0] == 2
    assert "tiny has no weights for score.weight" in capsys.readouterr().err


@needs_extra
def test_a_checkpoints_own_code_is_not_run_unless_the_study_says_so(tmp_path, capsys):
    config = {"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}
    (tmp_path / "config.json").write_text(json.dumps(config))
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    assert evaluate("hf_classification", tmp_path, {}, REVIEWS, model=tmp_path)[0] == 2
    assert "set `trust_remote_code: true`" in capsys.readouterr().err
    assert not (tmp_path / "ran").exists()


@needs_extra
def test_a_translator_scores_100_against_its_own_translations(folders, tmp_path):
    def translated(workdir, references):
        workdir.mkdir()
        files = {"source": ("en", "a film\nvery very bad\n"), "target": ("de", references)}
        config = {"beam": 2, "max_length": 8}
        _, result = evaluate("hf_translation", workdir, config, files, model=folders / "translator")
        return result["metrics"], (workdir / "translations.txt").read_text()

    (_, other), text = translated(tmp_path / "first", "x x\nz\n")
    (bleu, chrf), _ = translated(tmp_path / "second", text)
    assert (other["value"], round(bleu["value"]), chrf["value"]) == (0, 100, 100)
    assert "tok:13a" in bleu["signature"] and "a beam of 2" in bleu["note"]


@needs_extra
def test_an_lm_eval_task_runs_on_the_studys_corpus(folders, tmp_path):
    (tmp_path / "tasks").mkdir()
    (tmp_path / "tasks/last_word.yaml").write_text(TASK)
    ends = ("good", "good good", "good film", "bad")
    rows = "".join(json.dumps({"start": "a very", "end": it}) + "\n" for it in ends)
    places = {"model": folders / "writer", "include_path": tmp_path / "tasks"}
    files = {"examples": ("a.jsonl", rows)}
    _, result = evaluate("lm_eval", tmp_path, {"task": "last_word"}, files, **places)
    (metric,) = result["metrics"]
    assert (metric["name"], metric["value"], metric["scoring"]) == ("accuracy", 50, "greedy match")
    assert metric["note"].endswith("with 0 shots, on all 4 examples.")


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """A hub of the test's own, which gives every request the answer that the test sets."""
    from huggingface_hub import constants

    answer = {}

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            if answer:
                self.send_response(answer["status"])
                self.send_header("X-Error-Code", answer["code"])
                self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        url = f"http://127.0.0.1:{server.server_port}/{{repo_id}}/resolve/{{revision}}/{{filename}}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", url)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr("time.sleep", lambda _: None)
        yield answer
        server.shutdown()


@needs_extra
@pytest.mark.parametrize(
    ("answer", "waits", "expected"),
    [
        ({}, True, "the Hugging Face hub cannot be reached"),
        ({"status": 503, "code": ""}, True, "answers with status 503"),
        ({"status": 404, "code": "RepoNotFound"}, False, "Check the name"),
        ({"status": 404, "code": "RevisionNotFound"}, False, "tiny has no revision v9"),
    ],
)
def test_only_a_hub_that_is_down_makes_a_run_wait(hub, tmp_path, capsys, answer, waits, expected):
    hub |= answer
    status, _ = evaluate("hf_classification", tmp_path, {"revision": "v9"})
    assert (status == os.EX_UNAVAILABLE, (tmp_path / WAITING_FILE).exists()) == (waits, waits)
    assert expected in capsys.readouterr().err


def test_a_stopped_evaluation_resumes_after_its_last_whole_answer(tmp_path):
    saved = checkpoint.Checkpoint(EvaluationSettings(model="m", batch_size=1), "r", None, "cpu")
    (tmp_path / "answers-r.jsonl").write_text('[1, "kept"]\n[0, "ha')
    for answer in (lambda batch: [it.upper() for it in batch], None):
        assert checkpoint.in_batches(["a", "bb", "c"], answer, saved, tmp_path) == [
            "A",
            "kept",
            "C",
        ]


def test_labels_match_by_name_or_number_and_a_swap_is_noticed():
    names = {0: "NEGATIVE", 1: "POSITIVE"}
    assert label_ids(["positive", "0", "yes"], names, {"yes": "POSITIVE"}) == [1, 0, 1]
    with pytest.raises(JobError, match='has the label "-1"'):
        label_ids(["-1"], names, {})
    labels, truth = ["0", "1"] * 30, [0, 1] * 30
    for honest in (truth, [1] * 60, [0, 0, 1, 1] * 15):
        refuse_swapped_labels(labels, truth, honest, names)
    with pytest.raises(JobError, match='"0": "POSITIVE", "1": "NEGATIVE"'):
        refuse_swapped_labels(labels, truth, truth[::-1], names)
