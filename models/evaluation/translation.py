"""The `hf_translation` trainer: translates a test set by beam search, and scores it."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

from models import scoring
from models.data.corpus import read_lines
from models.evaluation.checkpoint import Checkpoint, in_batches, run_evaluation
from models.protocol import Job, JobError, Metric
from models.protocol.evaluation import TRANSLATION, TranslationSettings
from models.protocol.scoring_rules import Protocol
from models.writing_systems import WORD_SCORINGS, scoring_if_unspaced


def evaluate(job: Job, settings: TranslationSettings, checkpoint: Checkpoint) -> list[Metric]:
    files = job.corpus["files"]
    split = settings.split if settings.split in files else "test"
    sources, references = (read_lines(Path(files[split][side])) for side in ("source", "target"))
    if settings.scoring in WORD_SCORINGS and (better := scoring_if_unspaced(references)):
        raise JobError(
            f"the references have no spaces between their words. Set `scoring: {better}` under "
            "`config`, if the paper scored them so"
        )

    import torch
    from transformers import AutoModelForSeq2SeqLM

    tokenizer, model = checkpoint.load(AutoModelForSeq2SeqLM)
    languages = _set_languages(tokenizer, settings)
    prefix = settings.prefix or _own_prefix(model.config, job.corpus)

    @torch.inference_mode()
    def translate(batch: list[str]) -> list[Any]:
        inputs = tokenizer(
            [prefix + it for it in batch], padding=True, truncation=True, return_tensors="pt"
        ).to(model.device)
        outputs = model.generate(
            input_ids=inputs["input_ids"],
            attention_mask=inputs["attention_mask"],
            do_sample=False,
            num_beams=settings.beam,
            length_penalty=settings.length_penalty,
            max_length=settings.max_length,
            **languages,
        )
        return [" ".join(tokenizer.decode(it, skip_special_tokens=True).split()) for it in outputs]

    workdir = Path(job.workdir)
    outputs = in_batches(sources[: settings.limit], translate, checkpoint, workdir)
    (workdir / "translations.txt").write_text("".join(f"{it}\n" for it in outputs), "utf-8")
    search = f"a beam of {settings.beam} and a length penalty of {settings.length_penalty:g}"
    metrics = []
    for name in scoring.METRICS:
        metric = scoring.score(
            name,
            outputs,
            references[: settings.limit],
            scoring=settings.scoring,
            split=settings.split or job.corpus.get("split"),
            lowercase=settings.lowercase,
        )
        protocol = Protocol(
            model=checkpoint.label,
            rule=f"sacrebleu ({metric.signature}), after {search}",
            examples=len(outputs),
            out_of=len(sources),
            details={"beam": settings.beam, "length_penalty": settings.length_penalty},
        )
        note = f"{protocol.sentence} {metric.note}." if metric.note else protocol.sentence
        signature = f"{protocol.signature}|{metric.signature}"
        metrics.append(replace(metric, signature=signature, note=note))
    return metrics


def _own_prefix(config: Any, corpus: dict[str, Any]) -> str:
    """The words with which T5 and its like are told what to do, as their configuration has them."""
    tasks = getattr(config, "task_specific_params", None) or {}
    task = tasks.get(f"translation_{corpus['source']}_to_{corpus['target']}") or {}
    return str(task.get("prefix") or "")


def _set_languages(tokenizer: Any, settings: TranslationSettings) -> dict[str, int]:
    """Tell a multilingual model its languages. Returns the options for `generate`."""
    if hasattr(tokenizer, "src_lang") and not (settings.source_code and settings.target_code):
        raise JobError(
            f"{settings.model} is multilingual. Give its own `source_code` and `target_code` under "
            "`config`, such as deu_Latn or de_DE"
        )
    ids = {}
    for code in filter(None, (settings.source_code, settings.target_code)):
        known = getattr(tokenizer, "lang_code_to_id", None) or tokenizer.get_vocab()
        if code not in known:
            raise JobError(f"{settings.model} has no language {code}")
        ids[code] = known[code]
    if settings.source_code:
        tokenizer.src_lang = settings.source_code
    return {"forced_bos_token_id": ids[settings.target_code]} if settings.target_code else {}


if __name__ == "__main__":
    sys.exit(run_evaluation(TRANSLATION, evaluate, sys.argv[1:]))
