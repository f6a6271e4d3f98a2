import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tasks.extract.sentences import find_sentences
from tasks.read.document import Document, Passage, PrintedCell, PrintedRow, PrintedTable
from tasks.read.named_grids import named_grids
from tasks.resolve.meanings import PaperText, TableMeanings
from tasks.resolve.metrics import metric_named, metrics_in
from tasks.resolve.vocabulary import Vocabulary

VOCABULARY = Vocabulary()


def infer(lines, caption=None, text=(), title=None, labels=1, **stated):
    """The meanings of a table's cells, by their text. Its first line is the header."""
    rows = [PrintedRow([PrintedCell(it.strip()) for it in line.split("|")], "") for line in lines]
    table = PrintedTable(
        rows, "Table 1", caption=caption, header_rows=1, label_columns=labels, **stated
    )
    passages = [Passage("paragraph", it, "", "Experiments") for it in text]
    sentences = find_sentences(Document([table], passages=passages), ["Table 1"])
    paper = PaperText(sentences, title, VOCABULARY)
    found = {}
    for named in named_grids([table]):
        meanings = TableMeanings(named, paper, VOCABULARY)
        for row in named.grid.rows:
            found |= {it.text: meanings.of_cell(row.label, at) for at, it in row.cells.items()}
    return found


def named(meaning):
    return meaning.system, meaning.dataset, meaning.metric


@pytest.mark.parametrize(
    ("row", "column", "expected"),
    [
        ("Llama2-7B", "GSM8K (8-shot)", ("Llama 2 7B", "GSM8K", "accuracy", 8)),
        ("MMLU (5-Shot)", "Gemma / 2B", ("Gemma 2B", "MMLU", "accuracy", 5)),
        ("Ours", "Code / HumanEval+ / pass@1", (None, "HumanEval+", "pass@1", None)),
        ("Ours", "Zero-shot / Acc", (None, None, "accuracy", 0)),
        ("LLaMA-7B + LoRA", "MMLU / STEM", ("LLaMA-7B + LoRA", "MMLU (STEM)", "accuracy", None)),
        ("Code Llama 7B / Python", "Math", ("Code Llama 7B Python", None, None, None)),
        ("SQuAD", "TriviaQA", ("SQuAD", "TriviaQA", None, None)),
        ("Ours", "Trained on / GSM8K", (None, None, None, None)),
        ("Ours", "0/5-shot", (None, None, None, None)),
        ("mmlu-stem", "Mistral-7B-it", ("Mistral 7B Instruct", "MMLU (stem)", "accuracy", None)),
        ("Heron† (Lee et al., 2021)", "ARC / Easy", ("Heron", "ARC-Easy", "accuracy", None)),
        ("Heron [4]", "WMT14 / En→De / BLEU", ("Heron", "WMT14 en-de", "bleu", None)),
        ("Heron (ours)", "WikiText-2 (ppl ↓)", ("Heron", "WikiText-2", "perplexity", None)),
        ("Chat models / Llama 2 13B", "BBH", ("Llama 2 13B Chat", "BBH", "accuracy", None)),
        ("7B models / Falcon", "PIQA", ("Falcon 7B", "PIQA", "accuracy", None)),
        ("Heron", "Answer F1", ("Heron", None, "Answer f1", None)),
    ],
)
def test_labels(row, column, expected):
    meaning = infer([f"| {column}", f"{row} | 1.5"])["1.5"]
    assert (*named(meaning), meaning.shots) == expected


def test_a_turned_table_means_the_same():
    upright = infer(["| MMLU | WardQA", "Mistral 7B | 1.1 | 1.2", "HeronNet | 2.1 | 2.2"])
    turned = infer(["| Mistral 7B | HeronNet", "MMLU | 1.1 | 2.1", "WardQA | 1.2 | 2.2"])
    assert upright == turned
    assert named(turned["2.2"]) == ("HeronNet", "WardQA", None)


def test_columns_of_sizes_shots_and_metrics_describe_their_rows():
    found = infer(["Model | Params | Shots | MMLU", "Llama 2 | 13B | 5 | 54.8"])
    assert (found["54.8"].system, found["54.8"].shots) == ("Llama 2 13B", 5)
    assert [it.role for it in found.values()] == ["size", "setting", "score"]
    found = infer(["Benchmark | Metric | Gemma 7B", "DROP | 3-shot, F1 | 50.1"])
    assert (*named(found["50.1"]), found["50.1"].shots) == ("Gemma 7B", "DROP", "f1", 3)


def test_a_column_under_a_hyperparameters_symbol_is_a_setting():
    found = infer(["Model | h | P_drop | ϵ_ls | BLEU | H", "Wren | 8 | 0.1 | 0.2 | 25.8 | 61.5"])
    assert [it.role for it in found.values()] == ["setting"] * 3 + ["score"] * 2


def test_a_changed_model_is_not_the_model():
    found = infer(
        ["Model | Base model | Base model + RAG", "Mistral 7B | 1.1 | 1.2", "+ SFT | 2.1 | 2.2"],
        "Accuracy on MMLU.",
    )
    assert [it.system for it in found.values()] == [
        *("Mistral 7B", "Mistral 7B + RAG", "Mistral 7B + SFT", "Mistral 7B + SFT + RAG")
    ]
    found = infer(["Model | Training data | MMLU", "Mistral 7B | Recipes | 1.1"], labels=2)
    assert found["1.1"].system == "Mistral 7B (Recipes)"


def test_a_backbone_joins_a_name_only_to_tell_rows_apart():
    lines = ["Method | Backbone | mAP", "Wren | R50 | 1.1", "Wren | R101 | 1.2", "Tern | R50 | 1.3"]
    systems = [it.system for it in infer(lines, labels=2).values()]
    assert systems == ["Wren (R50)", "Wren (R101)", "Tern"]


def test_settings_belong_to_the_model_of_the_caption_and_ours_to_the_paper():
    found = infer(["Task | 100B | 200B", "PIQA | 1.1 | 1.2"], "Checkpoints of Heron-3B.")
    assert found["1.2"].system == "Heron-3B (200B)"
    found = infer(["Method | PIQA", "Ours | 1.1"], title="HeronLM: A Small Model")
    assert found["1.1"].system == "HeronLM"


def test_a_benchmarks_paper_measures_on_that_benchmark():
    found = infer(
        ["Model | Nursing", "GPT-4 | 1.1"], "Main results.", title="WardBench: Care Tasks"
    )
    assert found["1.1"].dataset == "WardBench (Nursing)"


def test_plain_words_beside_a_model_are_its_setting():
    found = infer(
        ["| Method | PIQA", "OPT-13B | Pruned | 1.1", "OPT-13B | Original | 1.2"], labels=2
    )
    assert [it.system for it in found.values()] == ["OPT-13B (Pruned)", "OPT 13B"]


def test_the_caption_gives_what_the_labels_leave_open():
    found = infer(
        ["Method | Easy | Avg.", "Wren | 1.1 | 1.2"],
        "5-shot word error rate on the WardTalk test set.",
    )
    assert found["1.1"][:7] == ("score", "lower", "Wren", "WardTalk (Easy)", "wer", 5, "test")
    assert found["1.2"].dataset == "WardTalk"


@pytest.mark.parametrize(
    ("caption", "text", "dataset"),
    [
        ("Main results.", ["Table 1 gives results on SVHN."], "SVHN"),
        ("Main results.", ["We use SVHN.", "SVHN is small.", "We crop SVHN."], "SVHN"),
        ("Main results.", ["Table 1 gives results on SVHN and MNIST."], None),
        ("Models trained on SVHN and tested on MNIST.", [], "MNIST"),
        ("Results on two datasets.", ["We use SVHN.", "SVHN is small.", "We crop SVHN."], None),
        ("Results on MMLU-Ward.", [], "MMLU-Ward"),
    ],
)
def test_the_nearest_text_that_names_one_dataset_decides(caption, text, dataset):
    assert infer(["Method | F1", "Wren | 1.1"], caption, text)["1.1"].dataset == dataset


def test_abbreviations_are_written_out():
    found = infer(
        ["Model | WG | Hella. | PIQA", "Wren | 1.1 | 1.2 | 1.3"],
        text=["We evaluate on WinoGrande, HellaSwag and PIQA."],
    )
    assert [it.dataset for it in found.values()] == ["WinoGrande", "HellaSwag", "PIQA"]
    found = infer(["Model | NR", "Wren | 1.1"], "We give the nesting rate (NR).")
    assert found["1.1"].metric == "nesting rate"


def test_a_few_letters_are_a_metric_only_beside_others():
    found = infer(["Model | P | R | F1", "Wren | 1.1 | 1.2 | 1.3"])
    assert [it.metric for it in found.values()] == ["precision", "recall", "f1"]
    found = infer(["Model | de | es | is", "Wren | 1.1 | 1.2 | 1.3"], "BLEU on WMT22, en→xx.")
    assert named(found["1.3"]) == ("Wren", "WMT22 en-is", "bleu")
    found = infer(["Model | mAP | R1", "Wren | 1.1 | 1.2"])
    assert found["1.2"].metric == "rank-1"


def test_shots_go_with_the_dataset_that_they_stand_beside():
    found = infer(["Model | MMLU | PIQA", "Wren | 1.1 | 1.2"], "We use MMLU (5-shot) and PIQA.")
    assert [it.shots for it in found.values()] == [5, None]


def test_a_leaderboards_columns_are_its_metrics():
    found = infer(
        ["| Smatch | Params", "Wren-2 (2018) | 1.1 | 5M", "Lee (2019) | 2.1 | 6M"], dataset="Wards"
    )
    assert (found["1.1"].role, *named(found["1.1"])) == ("score", "Wren-2", "Wards", "Smatch")
    assert (found["2.1"].system, found["5M"].role) == ("Lee (2019)", "size")


def test_roles():
    found = infer(
        [
            "Method | #Params | Epochs | Latency (ms) | Acc. | Δ | Std",
            "GAIN | 5M | 90 | 3.5 | 70.1 | +0.3 | 0.2",
        ]
    )
    roles = ["size", "setting", "size", "score", "difference", None]
    assert [it.role for it in found.values()] == roles
    assert [it.better for it in found.values()] == [None, None, "lower", "higher", None, None]
    statistics = infer(["Dataset | Train | Test", "MNIST | 600 | 100"], "Dataset statistics.")
    assert (statistics["600"].role, statistics["600"].metric) == ("size", None)
    assert infer(["| A | B", "x | 1.1 | 1.2"])["1.1"].role is None


@pytest.mark.parametrize(
    ("column", "caption", "text", "better"),
    [
        ("Drift ↓", None, [], "lower"),
        ("Drift", "Results. Lower is better.", [], "lower"),
        ("Drift", "Results. Lower is better for Wobble.", [], None),
        ("Drift", "Results.", [], None),
        ("SVHN", "Results.", [], "higher"),
        ("SVHN", "Error rates.", [], "lower"),
        ("SVHN", "Results.", ["We report the error rate on SVHN."], "lower"),
    ],
)
def test_which_way_is_better(column, caption, text, better):
    assert infer([f"Method | {column}", "Wren | 1.1"], caption, text)["1.1"].better == better


def test_metrics_in_prose_and_in_labels():
    text = "We map words to ids, and report exact match, ROUGE-L and Recall@10."
    assert [it.name for it in metrics_in(text)] == ["exact_match", "rouge-l", "recall@10"]
    assert metric_named("N@5") == ("ndcg@5", "higher", False)
    assert metric_named("Heron") is None


PIECES = [
    *("MMLU", "Llama 2", "7B", "(", ")", " / ", "+", "w/o", "5-shot", "Acc", "Δ", "↓", "#", "ours"),
    *("test", "de", "→", "en", "Avg", "%", "=", "3", "[1]", "Model", "Task", "on", "dataset", " "),
]
LABELS = st.lists(st.sampled_from(PIECES), max_size=5).map(" ".join)


@settings(max_examples=150)
@given(st.lists(LABELS, min_size=7, max_size=7))
def test_any_labels_are_read_without_an_error(labels):
    corner, a, b, first, second, caption, sentence = labels
    lines = [f"{corner} | {a} | {b}", f"{first} | 1.1 | 1.2", f"{second} | 2.1 | 2.2"]
    for meaning in infer(lines, caption, [f"Table 1 has {sentence}."]).values():
        assert "" not in named(meaning)


def test_a_way_of_prompting_belongs_to_the_system():
    found = infer(
        ["Model | SVAMP / Standard | SVAMP / CoT | Few-shot", "OPT-13B | 1.1 | 1.2 | 1.3"]
    )
    assert named(found["1.1"]) == ("OPT 13B", "SVAMP", "accuracy")
    assert named(found["1.2"]) == ("OPT 13B (CoT)", "SVAMP", "accuracy")
    assert found["1.3"].role == "score"


def test_words_that_only_tell_lines_apart_name_no_system():
    found = infer(["Filtered | PIQA", "Yes | 1.1", "No | 1.2"], "Results.")
    assert [it.system for it in found.values()] == [None, None]
    found = infer(["Model | Human | STEM", "GPT-4 | 1.1 | 1.2"], "Results on C-Eval.")
    assert named(found["1.1"]) == ("GPT-4", "C-Eval (Human)", "accuracy")


def test_models_that_differ_only_in_size_have_different_names():
    found = infer(["Model | Size | PIQA", "Wren | 125M | 1.1", "Wren | 350M | 1.2"])
    assert (found["1.1"].system, found["1.2"].system) == ("Wren 125M", "Wren 350M")


@pytest.mark.parametrize(
    ("caption", "system"),
    [
        ("Results of instruction-tuned models.", "Gemma 7B Instruct"),
        ("Results of base and chat models.", "Gemma 7B"),
    ],
)
def test_a_caption_about_chat_models_is_not_about_base_models(caption, system):
    assert infer(["Model | PIQA", "Gemma 7B | 1.1"], caption)["1.1"].system == system


def test_a_removal_listed_above_the_papers_method_is_taken_from_that_method():
    lines = ["Method | PIQA", "TernNet | 1.1", "w/o gate | 1.2", "HeronLM | 1.3"]
    found = infer(lines, "Ablations.", title="HeronLM: A Small Model")
    assert found["1.2"].system == "HeronLM w/o gate"


def test_columns_of_sizes_or_under_a_corner_for_both_axes_are_the_systems():
    found = infer(["| 1B | 4B", "nouns | 1.1 | 1.2"], "Accuracy.", title="Heron Technical Report")
    assert found["1.2"].system == "Heron 4B"
    found = infer(["Dataset \\ Model | Wren-7B | Tern-7B", "WardQA | 1.1 | 1.2"], "Accuracy.")
    assert named(found["1.2"]) == ("Tern-7B", "WardQA", "accuracy")


@pytest.mark.parametrize(
    ("header", "caption", "metrics"),
    [
        ("Method ↓ / Task → | Nouns | Verbs", "Results.", [None, None]),
        ("Model | R1 | R2 | RL", None, ["rouge-1", "rouge-2", "rouge-l"]),
        ("Model | B-4 | M | C", None, ["bleu-4", "meteor", "cider"]),
        ("Model | @1 | @10", "We give pass@k.", ["pass@1", "pass@10"]),
        ("Model | PIQA | WardQA | Avg.", None, ["accuracy", None, None]),
        ("Model | PIQA | Avg. Rank", None, ["accuracy", "mean_rank"]),
        ("Model | PIQA | MMLU", "Percentage of leaked questions.", [None, None]),
        ("Model | PIQA | DROP", "Results. For DROP we use F1.", ["accuracy", "f1"]),
        ("Model | MBPP", "Results. Numbers in parentheses are pass@64.", ["pass@1"]),
    ],
)
def test_metrics_are_not_taken_from_words_about_something_else(header, caption, metrics):
    numbers = " | ".join(f"1.{at}" for at in range(len(metrics)))
    assert [it.metric for it in infer([header, f"Wren | {numbers}"], caption).values()] == metrics


def test_unheaded_sizes_and_p_values_are_no_scores():
    found = infer(["Model | | PIQA", "Wren | 7B | 1.1", "p-value | - | 0.01"], "Results.")
    assert [found[it].role for it in ("7B", "1.1", "0.01")] == ["size", "score", None]


SETUP = "We evaluate on MMLU (5-shot) and GSM8K (8-shot)."


@pytest.mark.parametrize(
    ("caption", "text", "shots"),
    [
        ("Results. We use 5-shot for MMLU and PIQA, and 8-shot for GSM8K.", [], [5, 8, 5]),
        ("Results.", [SETUP], [5, 8, None]),
        ("Results.", [SETUP, "We also try 0-shot MMLU."], [None, 8, None]),
        ("Results.", ["We evaluate on MMLU (5-shot)."], [None, None, None]),
        ("Results, taken from a leaderboard.", [SETUP], [None, None, None]),
        ("Zero-shot results.", [SETUP], [0, 0, 0]),
    ],
)
def test_shots_from_later_sentences_and_from_the_setup(caption, text, shots):
    found = infer(["Model | MMLU | GSM8K | PIQA", "Wren | 1.1 | 1.2 | 1.3"], caption, text)
    assert [it.shots for it in found.values()] == shots


def test_a_family_of_one_size_is_named_with_it():
    assert VOCABULARY.system("phi-2").canonical == "Phi-2 2.7B"


def test_the_model_is_named_before_the_way_of_prompting_it():
    lines = ["Prompting | PIQA / GPT-4", "0-shot | 1.1", "3-shot CoT | 1.2", "WrenSearch | 1.3"]
    systems = ["GPT-4", "GPT-4 (3-shot CoT)", "WrenSearch (GPT-4)"]
    assert [it.system for it in infer(lines).values()] == systems
    found = infer(["Method | PIQA", "CoT | 1.1"], "Results of GPT-4.")
    assert found["1.1"].system == "GPT-4 (CoT)"


def test_a_group_of_languages_is_no_part_of_a_dataset():
    found = infer(["Model | Low-resource / sw", "Wren | 1.1"], "Results on XNLI.")
    assert found["1.1"].dataset == "XNLI (sw)"
