"""What the Hugging Face hub and lm-eval call the systems and datasets that papers name."""

from tasks.resolve.vocabulary import Vocabulary


def _sized(family: str, pattern: str, sizes: str) -> dict[str, str]:
    return {
        f"{family} {size}": pattern.format(size=size, lower=size.lower()) for size in sizes.split()
    }


# Only the publishers' own repositories. A name with no size may be any, so it has no entry.
LANGUAGE_MODELS = {
    "GPT-2 small": "openai-community/gpt2",
    **_sized("GPT-2", "openai-community/gpt2-{lower}", "medium large XL"),
    **_sized("Pythia", "EleutherAI/pythia-{lower}", "70M 160M 410M 1B 1.4B 2.8B 6.9B 12B"),
    "GPT-Neo 125M": "EleutherAI/gpt-neo-125m",
    **_sized("GPT-Neo", "EleutherAI/gpt-neo-{size}", "1.3B 2.7B"),
    "GPT-J 6B": "EleutherAI/gpt-j-6b",
    "GPT-NeoX-20B": "EleutherAI/gpt-neox-20b",
    **_sized("OPT", "facebook/opt-{lower}", "125M 350M 1.3B 2.7B 6.7B 13B 30B 66B"),
    **_sized("Llama 2", "meta-llama/Llama-2-{lower}-hf", "7B 13B 70B"),
    **_sized("Llama 3", "meta-llama/Meta-Llama-3-{size}", "8B 70B"),
    **_sized("Llama 3.1", "meta-llama/Llama-3.1-{size}", "8B 70B 405B"),
    **_sized("Llama 3.2", "meta-llama/Llama-3.2-{size}", "1B 3B"),
    "Mistral 7B": "mistralai/Mistral-7B-v0.1",
    **_sized("Gemma", "google/gemma-{lower}", "2B 7B"),
    **_sized("Gemma 2", "google/gemma-2-{lower}", "2B 9B 27B"),
    **_sized("Qwen2", "Qwen/Qwen2-{size}", "0.5B 1.5B 7B 72B"),
    **_sized("Qwen2.5", "Qwen/Qwen2.5-{size}", "0.5B 1.5B 3B 7B 14B 32B 72B"),
    **_sized("Falcon", "tiiuae/falcon-{lower}", "7B 40B"),
    **_sized("Flan-T5", "google/flan-t5-{lower}", "small base large XL XXL"),
}
TRANSLATORS = _sized("T5", "google-t5/t5-{lower}", "small base large 3B 11B")

# Each dataset's task, and the score to compare where the task has no plain `acc`.
HARNESS_TASKS: dict[str, tuple[str, str | None]] = {
    "LAMBADA": ("lambada_openai", None),
    "MMLU": ("mmlu", None),
    "CMMLU": ("cmmlu", None),
    "HellaSwag": ("hellaswag", None),
    "SWAG": ("swag", None),
    "ARC-Easy": ("arc_easy", None),
    "ARC-Challenge": ("arc_challenge", None),
    "WinoGrande": ("winogrande", None),
    "PIQA": ("piqa", None),
    "SocialIQA": ("social_iqa", None),
    "OpenBookQA": ("openbookqa", None),
    "CommonsenseQA": ("commonsense_qa", None),
    "BoolQ": ("boolq", None),
    "COPA": ("copa", None),
    "SciQ": ("sciq", None),
    "LogiQA": ("logiqa", None),
    "RACE-high": ("race", None),
    "MedMCQA": ("medmcqa", None),
    "PubMedQA": ("pubmedqa", None),
    "SST-2": ("sst2", None),
    "MNLI": ("mnli", None),
    "QNLI": ("qnli", None),
    "RTE": ("rte", None),
    "WiC": ("wic", None),
    "GSM8K": ("gsm8k", "exact_match,strict-match"),
    "MMLU-Pro": ("mmlu_pro", "exact_match"),
    "TriviaQA": ("triviaqa", "exact_match"),
    "Natural Questions": ("nq_open", "exact_match"),
}


def hub_name(system: str | None, names: dict[str, str], vocabulary: Vocabulary) -> str | None:
    """The repository of a system, in whichever spelling a paper names it."""
    key = system and vocabulary.system(system).key
    return next((it for name, it in names.items() if vocabulary.system(name).key == key), None)


def harness_task(dataset: str | None, vocabulary: Vocabulary) -> tuple[str | None, str | None]:
    """lm-eval's task for a dataset, and its score."""
    key = dataset and vocabulary.dataset(dataset).key
    tasks = (it for name, it in HARNESS_TASKS.items() if vocabulary.dataset(name).key == key)
    return next(tasks, (None, None))
