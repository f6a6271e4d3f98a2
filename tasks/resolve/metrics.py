"""Recognizes the common metrics in labels and in prose, and knows which way each is better.

These are kept apart from the vocabulary's metrics, whose ranges and margins the checks apply.
"""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from quality.headings import LOWER_IS_BETTER
from tasks.resolve.names import spelling_key

Direction = Literal["higher", "lower"]

# Each entry is a name and its other spellings. Those after a bar count only in a table's labels,
# since they mean something else in prose.
_HIGHER = """
    accuracy: accuracies, acc | accu, acc norm, norm acc, normalized accuracy, overall accuracy, oa;
    balanced_accuracy: | bacc, balanced acc; mean_accuracy: | ma, macc;
    top-1_accuracy: top-1 acc | top-1, acc@1; top-5_accuracy: top-5 acc | top-5, acc@5;
    exact_match: EM, exact match accuracy, exact match score | exact;
    f1: f1 score, f-score, f-measure, f1 measure | f; f0.5:;
    macro_f1: f1 macro | ma-f1; micro_f1: f1 micro | mi-f1; weighted_f1: | w-f1;
    precision: | prec, pre, p, pr; recall: | rec, r, re; sensitivity: | sens, sen;
    specificity: | spec, spe; auc: auroc, roc-auc, auc-roc, area under the curve | roc;
    auprc: aupr, pr-auc, auc-pr; map: mean average precision; average_precision: | ap;
    box_ap: | ap box, ap^bb; mask_ap: | ap mask; bleu-1: | b-1; bleu-4: | b-4;
    miou: mean iou; iou: jaccard; dice: dsc, dice score, dice coefficient; panoptic_quality: | pq;
    mrr: mean reciprocal rank; ndcg:; hit_rate: hit ratio | hr; bleu: sacrebleu, bleu score;
    spbleu:; chrf:; chrf++:; meteor:; cider: cider-d; spice:; comet:; comet-22:; xcomet:;
    cometkiwi:; kiwi-22:; kiwi-xxl:;
    bleurt:; bertscore: | bert-s; bartscore:; moverscore:; mauve: | mau;
    factscore:; codebleu:; sari:; rouge: rouge score | rg; rouge-1: | r-1, rg-1;
    rouge-2: | r-2, rg-2; rouge-l: | r-l, rg-l; rouge-lsum: | r-lsum;
    win_rate: win rates, winning rate | win, wr, wins; lc_win_rate: length-controlled win rate | lc;
    success_rate: success rates | sr, success, succ; pass_rate:; solve_rate:;
    execution_accuracy: | ex; edit_similarity: | es, edit sim; elo: elo rating, elo score;
    pearson_correlation: pearson, pearson r | pcc, plcc; kendall_tau: kendall | τ;
    spearman_correlation: spearman | srcc, srocc, ρ; correlation: correlations | corr;
    r2: r-squared | r^2;
    matthews_correlation: mcc, matthews; cohen_kappa: kappa | κ; nmi:; ari:; c-index:;
    psnr:; ssim:; ms-ssim:; inception_score: | is; clip_score: | clip-s, clip-sim; pesq:; stoi:;
    si-sdr:; si-snr:; sdr:; mos: mean opinion score; uas:; las:; mota:; idf1:; hota:; nds:;
    spl:; anls:; pck:; tm-score:; lddt:; mc1:; mc2:; true_positive_rate: tpr;
    reward: | return, average return, rewards; log_likelihood: | ll, elbo
"""
_LOWER = """
    error: error rate, error rates, test error, classification error | err, errors;
    top-1_error: top-1 err; top-5_error: top-5 err; perplexity: perplexities, ppl;
    loss: validation loss, test loss | losses; nll: negative log likelihood; cross_entropy: | ce;
    bits_per_byte: bpb; bits_per_character: bpc; bits_per_dimension: bpd, bits/dim;
    wer: word error rate; cer: character error rate; eer: equal error rate; ter:;
    der: diarization error rate; phone_error_rate: phoneme error rate; mcd:;
    wql:; mse: mean squared error, mean square error; rmse: root mean squared error; nrmse:;
    mae: mean absolute error; mape:; smape:; mase:; crps:; rmsd:; abs_rel:; sq_rel:;
    ece: expected calibration error, calibration error; brier_score: brier; mce:;
    fid: frechet inception distance; sfid:; fvd:; fad:; kid:; lpips:; niqe:; mpjpe:; pa-mpjpe:;
    epe: end-point error; chamfer_distance: | cd; hd95:; hausdorff_distance:; ade:; fde:;
    false_positive_rate: fpr; fpr95:; false_negative_rate: fnr; regret:;
    mean_rank: average rank | avg rank;
    hallucination_rate:; toxicity: | toxic; kl_divergence: | kl
"""
_LOWER_COSTS = """
    latency:; time: runtime, running time, inference time, training time, wall-clock time;
    memory: memory usage, peak memory, gpu memory | mem, vram; flops: gflops, tflops, mflops;
    seconds:; macs: gmacs; rtf: real-time factor
"""
_HIGHER_COSTS = """
    throughput: | tokens/s, tokens/sec, tok/s, images/s, img/s, samples/s; fps:; speedup:;
    speed:; steps_per_second:
"""
# Words that prose uses freely. There they name a metric only beside a word such as "report".
EVERYDAY = frozenset(
    {"loss", "error", "time", "memory", "speed", "seconds", "reward", "correlation", "toxicity"}
    | {"regret", "cohen_kappa", "log_likelihood"}
    | {"sensitivity", "specificity", "precision", "recall", "cross_entropy", "kl_divergence"}
)
_ACRONYMS_ONLY = frozenset({"map", "em", "kid", "fad", "der", "ter", "las", "ari", "dice", "ade"})

_AT_K = re.compile(
    r"(pass|maj|cons|avg|mean|recall|rec|r|precision|prec|p|ndcg|n|mrr|map|ap|ar|hits?|h|hr|acc"
    r"|accuracy|f1|success|em)@(\d[\d.-]*|k)"
)
_AT_K_NAMES = {"acc": "accuracy", "rec": "recall", "prec": "precision"}
_AT_K_NAMES |= {"r": "recall", "p": "precision", "n": "ndcg", "h": "hits", "hit": "hits"}
_NUMBERED = re.compile(r"(bleu|b@|rank|distinct|dist|ap|map)(\d{1,2}|[sml])")
_NUMBERED_NAMES = {"b@": "bleu-", "dist": "distinct-", "ap": "ap", "map": "map"}
_WORD = re.compile(r"[^\W_]+(?:[@.]\w+|\++)*")
_MOST_WORDS = 4


class Metric(NamedTuple):
    """What a spelling of a metric means."""

    name: str
    better: Direction | None = None
    is_cost: bool = False
    """It measures time, speed or memory, and not how good the results are."""


def _listed() -> tuple[dict[str, Metric], dict[str, Metric]]:
    in_labels: dict[str, Metric] = {}
    in_prose: dict[str, Metric] = {}
    groups: list[tuple[str, Direction, bool]] = [
        (_HIGHER, "higher", False),
        (_LOWER, "lower", False),
        (_HIGHER_COSTS, "higher", True),
        (_LOWER_COSTS, "lower", True),
    ]
    for entries, better, is_cost in groups:
        for entry in entries.split(";"):
            name, _, spellings = entry.strip().partition(":")
            anywhere, _, short = spellings.partition("|")
            metric = Metric(name, better, is_cost)
            in_prose |= {spelling_key(it.strip()): metric for it in (name, *anywhere.split(","))}
            in_labels |= {spelling_key(it.strip()): metric for it in short.split(",")}
    del in_prose[""]
    in_labels.pop("", None)
    return in_labels | in_prose, in_prose


_IN_LABELS, _IN_PROSE = _listed()
_BEGINNINGS = {key[:2] for key in _IN_PROSE} | {"r@", "p@", "hi", "hr", "ap"}


@lru_cache(maxsize=2**12)
def metric_named(label: str) -> Metric | None:
    """The metric that all of a label names, as `Acc.`, `R@10` and `ROUGE-L` do."""
    key = spelling_key(label)
    if key == "r2":
        return _IN_LABELS["rouge2"] if label == "R2" or "-" in label else _IN_PROSE["rsquared"]
    if key == "rl" and label == "RL":
        return None
    if metric := _IN_LABELS.get(key) or _with_number(key):
        return metric
    shorter = key.removesuffix("scores").removesuffix("score")
    return _IN_PROSE.get(shorter) or _with_number(shorter)


def unlisted_metric(name: str) -> Metric:
    """A metric that is known only by its name, which may still say that it is an error."""
    return Metric(name, "lower" if LOWER_IS_BETTER.search(name) else None)


def _with_number(key: str) -> Metric | None:
    if found := _AT_K.fullmatch(key):
        return Metric(f"{_AT_K_NAMES.get(found[1], found[1])}@{found[2]}", "higher")
    if (found := _NUMBERED.fullmatch(key)) and (found[2].isdigit() or found[1] == "ap"):
        return Metric(_NUMBERED_NAMES.get(found[1], f"{found[1]}-") + found[2], "higher")
    return None


def metrics_in(text: str) -> list[Metric]:
    """The metrics that a text mentions, in order. The longest spelling wins."""
    words = _WORD.findall(text)
    lowered = [it.lower() for it in words]
    found, end = [], 0
    for at, word in enumerate(lowered):
        if at < end or (len(word) > 1 and word[:2] not in _BEGINNINGS):
            continue
        for length in range(min(_MOST_WORDS, len(words) - at), 0, -1):
            key = "".join(lowered[at : at + length])
            metric = _IN_PROSE.get(key) or (_with_number(key) if key[-1] not in "sml" else None)
            if key in _ACRONYMS_ONLY and (length > 1 or words[at].islower()):
                continue
            if metric and (length == 1 or "@" in key or key in _IN_PROSE or key[:4] == "bleu"):
                found.append(metric)
                end = at + length
                break
    return found
