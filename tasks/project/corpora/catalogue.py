"""The corpora that a study can ask for by name."""

from collections.abc import Callable
from dataclasses import dataclass

from tasks.project.corpora.bible_texts import Splits, clause_splits, verse_splits

_GITHUB = "https://raw.githubusercontent.com"
_MULTI30K = f"{_GITHUB}/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task1/raw"
_TED = f"{_GITHUB}/denyHell/seq2seqOT/8f3afa9bdca2fcf35b4971c030ce1e7f69a7905e/data"
_CHAR_RNN = f"{_GITHUB}/karpathy/char-rnn/6f9487a6fe5b420b7ca9afb0d7c078e37c1d1b4e/data"


@dataclass(frozen=True)
class NamedCorpus:
    """A corpus that remeasure can fetch: where it comes from, and its checksums."""

    source: str | None
    target: str | None
    checksums: dict[str, str]
    """SHA-256 of each file's plain text, by `split.side`, or under `whole` for a single text."""
    urls: dict[str, str]
    build: Callable[[], Splits] | None = None
    """Makes the corpus from installed packages, so that nothing is downloaded."""


def _parallel_urls(
    pattern: str, stems: tuple[str, ...], source: str, target: str
) -> dict[str, str]:
    return {
        f"{split}.{side}": pattern.format(stem=stem, language=language)
        for split, stem in zip(("train", "dev", "test"), stems, strict=True)
        for side, language in (("source", source), ("target", target))
    }


CATALOGUE = {
    "verses": NamedCorpus(
        "kjv",
        "web",
        {
            "train.source": "1b3070c9e08df6fde3e2338bf4d518c175f1beb3e72198f4d9883f81b49504bb",
            "train.target": "f92ccec48311c202b90b4b254f8fd54b713fbfe805c2b065f09b71044c7982b8",
            "dev.source": "117d9bcaf2d0ba88e0a872e8b3f13b842e472b585e93ddfd9cd62ff1ad665a81",
            "dev.target": "1b0e62c38bda886a109604441f4daf106ffeb251f3b9648f309b8b6d710d0e3a",
            "test.source": "7b3a6736c8cac8d8f476f9abb4384787172b30e0294adaac256a4080d6ecb5bb",
            "test.target": "b0f5ff11924813679b7651553984d895e1aebd47a682ed6f9f8d396bc5edd66f",
        },
        urls={},
        build=verse_splits,
    ),
    "wycliffe-kjv": NamedCorpus(
        "wyc",
        "kjv",
        {
            "train.source": "b94b1cd64108a000b62adfeda8fc53224a0af78032e7726bbcb7995208e1cf27",
            "train.target": "163557048b007dc5d17a390c999c8763b827aae1f72c97910df486b8b213f439",
            "dev.source": "eac9f201f10845d7300cb4fff84562be1a3a92982740cebb19b5b3268f229e4c",
            "dev.target": "fc7faec402e7dfecd929485f3673e079410c8299725556c958b2ede237b7eea5",
            "test.source": "d736685571421366e1002912f3514bda41f15ce61083340d1066171d897dc01e",
            "test.target": "e971fe042bb4b2166c20d7bbf7b97e024932852c9e684818420534355f67f6bf",
        },
        urls={},
        build=clause_splits,
    ),
    "multi30k-de-en": NamedCorpus(
        "de",
        "en",
        {
            "train.source": "2c2b73fd2b548fbcde3a875e0a78d6ee94d498bfdee6bd3eae3945779e9ddf72",
            "train.target": "460a15fbd157e34a7a9957ee388c1ca247fe47af3ef25fb50442af6c274e0fc6",
            "dev.source": "660e09eb7e1da2f856ea13ee5ad3cf6d36b3d5b0b733c857e94c5747a3dfc660",
            "dev.target": "1f2a23d992769b5b3d209b0a10dd0b77c08cceb1f20dfb97ed0aafa49d107227",
            "test.source": "4be6b5b3236b79c25475c6bb829800a7ce559e9ba7a1f6c2394fe4d40be46d16",
            "test.target": "399a4382932c1aadd3ceb9bef1008d388a64c76d4ae4e9d4728c6f4301cac182",
        },
        _parallel_urls(
            _MULTI30K + "/{stem}.{language}.gz", ("train", "val", "test_2016_flickr"), "de", "en"
        ),
    ),
    "ted-gl-en-cmu": NamedCorpus(
        "gl",
        "en",
        {
            "train.source": "506dafd6d600b1817c15123d535654e9aad99c7df7c803ac27de4b9a4f321aa8",
            "train.target": "180e6ef68920c484b88eef15f93fc72b8f155454c3ee067e212ebf9f1c51b153",
            "dev.source": "a411146a1223a92e67c3632eb95dc3caf1e91839140c542e7fd0f91da7df167b",
            "dev.target": "2e58424034241f2d8face82d73624587f64671e4228075843600c1aae68766a3",
            "test.source": "d3d5c1e0e99ce3153869e406780e3670035692fef431eadda21f9aec2dba9850",
            "test.target": "2eba08545d6dfea9bd0d77e68a2b3f022168aacd3fd63be779893b8c6e0d296d",
        },
        _parallel_urls(_TED + "/{stem}.en-gl.{language}.txt", ("train", "dev", "test"), "gl", "en"),
    ),
    "tinyshakespeare": NamedCorpus(
        None,
        None,
        {"whole": "86c4e6aa9db7c042ec79f339dcb96d42b0075e16b8fc2e86bf0ca57e2dc565ed"},
        {"whole": f"{_CHAR_RNN}/tinyshakespeare/input.txt"},
    ),
}
