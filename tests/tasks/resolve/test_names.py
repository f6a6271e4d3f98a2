import duckdb
import pytest

from tasks.project.problems import InputError
from tasks.project.yaml_files import parse_yaml
from tasks.resolve.names import author_keys, resolve_split, spelling_key, surname_key
from tasks.resolve.vocabulary import Vocabulary
from warehouse import schema

VOCABULARY = Vocabulary()
DATABASE = duckdb.connect()
schema.create(DATABASE, {})


def compare(*names):
    """By the warehouse's rule for datasets, which holds for any kind of name."""
    row = "{dataset_id: ?, dataset_resolved: ?, dataset_languages: ?::varchar}"
    values = [value for it in names for value in (it.key, it.resolved, it.languages)]
    (same,) = DATABASE.execute(f"select internal.same_dataset({row}, {row})", values).fetchone()
    return {True: "same", False: "different", None: "unknown"}[same]


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("WMT14 En-De", "WMT 2014 English-German", "same"),
        ("WMT'14 En→De", "wmt14_ende", "same"),
        ("English-to-German WMT14", "wmt14-en-de", "same"),
        ("ARC-c", "ARC Challenge", "same"),
        ("our test bed", "Our Test-Bed", "same"),
        ("WMT14 En-De", "WMT14 De-En", "different"),
        ("En-De", "De-En", "different"),
        ("WMT14 En-De", "WMT16 En-De", "different"),
        ("HumanEval", "HumanEval+", "different"),
        ("CMMLU", "MMLU", "different"),
        ("CIFAR-10", "CIFAR-100", "different"),
        ("MATH", "Math", "unknown"),
        ("ARC", "ARC-Challenge", "unknown"),
        ("WMT En-De", "WMT14 En-De", "unknown"),
        ("En-De", "WMT14 En-De", "unknown"),
        ("WMT14 En↔De", "WMT14 En-De", "unknown"),
        ("newstest2014 En-De", "WMT14 En-De", "unknown"),
        ("MMLU", "MMLU (STEM)", "unknown"),
        ("ours", "theirs", "unknown"),
        ("bench", "bench+", "unknown"),
    ],
)
def test_datasets(first, second, expected):
    assert compare(VOCABULARY.dataset(first), VOCABULARY.dataset(second)) == expected


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("LLaMA-2 7b", "Llama2-7B", "same"),
        ("Llama-2-7b-chat-hf", "Llama 2-Chat (7B)", "same"),
        ("LLaMA-30B", "LLaMA 33B (Touvron et al., 2023)", "same"),
        ("OPT-1.3B", "OPT 1300M", "same"),
        ("Phi-2", "phi-2 2.7b", "same"),
        ("OPT-1.3B", "OPT-13B", "different"),
        ("Mistral 7B", "Mistral 7B Instruct", "different"),
        ("Gemma 2B", "Gemma 2 2B", "different"),
        ("ViT-B/16", "ViT-B/32", "different"),
        ("Gemma 2 7B", "Gemma 27B", "unknown"),
        ("Llama 2", "Llama 2 7B", "unknown"),
        ("Llama 2 7B Instruct", "Llama 2 7B Chat", "unknown"),
        ("Mistral-7B-v0.1", "Mistral 7B", "unknown"),
        ("ChatGPT", "GPT-3.5", "unknown"),
        ("GPT-4", "GPT-4 base", "unknown"),
        ("LLaMA-7B", "LLaMA-7B + LoRA", "unknown"),
        ("LLaMA-7B", "- LLaMA-7B", "unknown"),
        ("Net-1.3B", "Net-13B", "unknown"),
    ],
)
def test_systems(first, second, expected):
    assert compare(VOCABULARY.system(first), VOCABULARY.system(second)) == expected


def test_splits():
    assert compare(resolve_split("validation set"), resolve_split("Dev")) == "same"
    assert compare(resolve_split("dev"), resolve_split("test")) == "different"
    assert compare(resolve_split("newstest2014"), resolve_split("test")) == "unknown"


def test_authors():
    assert author_keys("Müller") == author_keys("Mueller") == author_keys("MULLER")
    assert surname_key("Łukasz Kaiser") == surname_key("Kaiser, L.") == "kaiser"


def test_no_two_entries_of_the_catalogue_share_a_spelling():
    for entries in (VOCABULARY.datasets, VOCABULARY.systems):
        keys = [spelling_key(it) for name in entries for it in (name, *entries[name].spellings)]
        assert len(keys) == len(set(keys))


def test_a_project_adds_names_and_extends_built_in_ones():
    text = """
        datasets:
          Wards: {spellings: [hospital wards]}
          MATH: {spellings: [competition maths]}
        systems:
          TriageNet: {sizes: [S, [L, large]], variants: tuned}
          Llama 2: {sizes: 1B}
    """
    ours = Vocabulary(parse_yaml(text, "vocabulary.yaml"))
    assert compare(ours.dataset("Hospital-Wards"), ours.dataset("MMLU")) == "different"
    assert ours.dataset("competition maths") == VOCABULARY.dataset("MATH")
    assert ours.system("triagenet-large tuned").canonical == "TriageNet L tuned"
    assert compare(ours.system("Llama2-1B"), ours.system("Llama2-7B")) == "different"
    assert not VOCABULARY.system("Llama2-1B").resolved


def test_an_everyday_word_is_not_taken_for_the_benchmark():
    with pytest.raises(InputError, match='differs only in case from "MATH"'):
        Vocabulary(parse_yaml("datasets: {Math: {}}", "vocabulary.yaml"))


def test_a_spelling_of_two_datasets_is_refused():
    text = "datasets:\n  A1: {spellings: [both]}\n  B1: {spellings: [Both]}"
    with pytest.raises(InputError, match=r'vocabulary.yaml:3: .*"Both" already means A1'):
        Vocabulary(parse_yaml(text, "vocabulary.yaml"))
