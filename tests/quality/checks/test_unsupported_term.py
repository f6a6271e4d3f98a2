"""What a note credits its paper with, against the paper's words."""

import pytest

from benchmarks.planted_terms.__main__ import measure
from benchmarks.planted_terms.record import RealNote
from tasks.load.notes.linked_papers import PaperLink
from tasks.project.problems import InputError
from tasks.project.yaml_files import parse_yaml
from tasks.read.document import Document, Passage
from tasks.resolve.terms import PaperText, terms_of
from tasks.resolve.vocabulary import Vocabulary

VOCABULARY = Vocabulary()
FILLER = "We train a network on text and report how well it does on each task. " * 80
HEAD = "---\ntitle: 'Heron: A Network'\narxiv: '2101.00001'\nfirst_author: Okafor\n{}---\n# Heron\n"


def paper(text="", cited="A. Writer. A book. 1999.", **fields):
    passages = [
        Passage("title", "Heron: A Network", ":1"),
        Passage("abstract", "We present Heron.", ":2"),
        Passage("paragraph", FILLER + text, ":3"),
        Passage("reference", cited, ":4"),
    ]
    return PaperText(Document([], "Heron: A Network", passages=passages, **fields))


PLAIN = paper()


def findings(body, text=PLAIN, fields="", vocabulary=VOCABULARY):
    link = PaperLink("own", 1, "LIT-001", "heron", "papers/heron.yaml", "")
    return RealNote("LIT-001.md", HEAD.format(fields) + body, {link: text}).findings(vocabulary)


def alarms(body, text=PLAIN, **more):
    return [it.facts["term"] for it in findings(body, text, **more) if it.severity is None]


def takeaway(line, text=PLAIN, **more):
    return alarms(f"## Key takeaways\n\n- {line}\n", text, **more)


def practice(title, sources, origins=()):
    """Each source or origin is its paper's text, or None if that is not held."""
    fields, papers = f"title: {title!r}\n", {}
    for relation, texts in (("source", sources), ("introduced_by", origins)):
        names = [f"LIT-{id(it) % 10**9}" for it in texts]
        fields += f"{relation}: [{', '.join(names)}]\n"
        for at, (name, text) in enumerate(zip(names, texts, strict=True), 1):
            papers |= {PaperLink(relation, at, name, name, name, ""): text} if text else {}
    found = RealNote("SOTA-001.md", f"---\n{fields}---\n", papers).findings(VOCABULARY)
    return [(it.facts["term"], it.facts["relations"]) for it in found]


@pytest.mark.parametrize(
    ("line", "term"),
    [
        # The first five are wordings that a record's curators took back.
        ("Theoretical analysis", "Theoretical analysis"),
        ("Zero-shot conditioning", "Zero-shot"),
        ("Feature disentanglement", "disentanglement"),
        ("Connection to SDE theory", "SDE"),
        (
            "Layer normalization plays crucial role in stabilizing early training",
            "Layer normalization",
        ),
        ("The paper introduces label smoothing to calibrate it.", "label smoothing"),
        ("It uses rotary embeddings rather than ALiBi.", "rotary embeddings"),
        ("Unlike ALiBi, it relies on RoPE.", "RoPE"),
        ("Dropout is used to regularise each layer.", "Dropout"),
        ("**Mixup** improves accuracy at no extra cost", "Mixup"),
        ("Trained with Muon ([LIT-122](LIT-122.md)), which later models kept.", "Muon"),
        ("It does not use dropout; it uses stochastic depth.", "stochastic depth"),
        ("The authors run a human evaluation of the outputs.", "human evaluation"),
        ("Key idea: speculative decoding", "speculative decoding"),
        ("Uses [[Gradient checkpointing]] throughout", "Gradient checkpointing"),
        ("The gain is attributed to z-loss.", "z-loss"),
        ("They do not tune it but use Sophia.", "Sophia"),
        # No list has these.
        ("The paper introduces quaternion symmetries.", "quaternion symmetries"),
        ("Introduces GaLore", "GaLore"),
        ('Proposes a method called "Echo Routing".', "Echo Routing"),
        ("The model uses a novel hyperbolic embedding layer.", "hyperbolic embedding layer"),
        ("Momentum annealing is applied throughout.", "Momentum annealing"),
        ("NEFTune improves stability", "NEFTune"),
    ],
)
def test_a_credited_term_that_the_paper_lacks_is_one_alarm(line, term):
    assert takeaway(line) == [term]


@pytest.mark.parametrize(
    "line",
    [
        "Unlike RoPE, it needs little memory.",
        "Faster than FlashAttention",
        "It does not use dropout.",
        "No theoretical analysis is given.",
        "Trained without label smoothing",
        "Dropout: none",
        "A dropout-free network with GAN-like samples",
        "This is what became known as pre-norm.",
        "RoPE later replaced it.",
        "Llama uses RMSNorm.",
        "Su et al. (2021) introduce RoPE.",
        "[LIT-045](LIT-045.md) introduces RoPE. It also uses dropout.",
        "LoRA would make this cheaper.",
        "Does it use weight decay?",
        "The gate is essentially a mixture of experts.",
        'The previous takeaway "theoretical analysis" was false.',
        "This note used to say that it uses dropout.",
        "It uses pre-norm. The paper never calls it pre-norm.",
        "It uses a cheap hand-tuned scaling trick and a bespoke training recipe.",
        "It is implemented using PyTorch on TPUs.",
        "Capability decays with size.",
        "It pulls a rope, and a lion watches.",
    ],
)
def test_contrast_denial_history_and_paraphrase_credit_nothing(line):
    assert findings(f"## Key takeaways\n\n- {line}\n") == []


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("## Standing\n\nRoPE won, and dropout stayed.", []),
        ("## Related work\n\n- Uses dropout", []),
        ("## Summary\n\nWhat it does not have:\n\n- Dropout", []),
        ("## Summary\n\n| with | dropout |\n|---|---|\n| a | b |", []),
        ("## Standing\n\nLee et al. reran it. The paper uses dropout.", []),
        ("## Standing\n\nLee et al. reran it. This paper uses dropout.", ["dropout"]),
        ("## Open questions\n\nThe paper also introduces mixup.", ["mixup"]),
        ("## Standing\n\nOkafor et al. use mixup. Heron adds dropout.", ["mixup", "dropout"]),
        ("## Standing\n\nIt uses mixup.", ["mixup"]),
        ("## Method\n\n### Details\n\nEach layer applies\nlabel smoothing.", ["label smoothing"]),
    ],
)
def test_outside_a_summary_the_paper_must_be_the_subject(body, expected):
    assert alarms(body) == expected


def test_the_summary_field_counts_and_the_history_does_not():
    fields = (
        "summary: >-\n  Okafor et al. (2021). Adds mixup.\nhistory:\n- note: It uses dropout.\n"
    )
    (found,) = findings("", fields=fields)
    assert (found.subject.id, found.subject.location) == ("LIT-001/mixup", "LIT-001.md:6")


@pytest.mark.parametrize(
    ("term", "words"),
    [
        ("LayerNorm", "We apply layer normalisation."),
        ("layer normalization", "We apply Layer- Norm."),
        ("label smoothing", "The labels are smoothed."),
        ("gradient clipping", "We clip the norm of all gradients."),
        ("quantization", "The weights are quantised."),
        ("classifier-free guidance", "We add classiﬁer-free guidance."),
        ("RoPE", "We use rotary po- sition embeddings."),
        ("mixture of experts", "It is an MoE."),
        ("tensor parallelism", "We use tensor and pipeline parallelism."),
        ("pre-norm", "Normalization comes before each sublayer."),
        ("a theoretical analysis", "Theorem 1 bounds it."),
        ("hyperbolic embeddings", "We embed words in hyperbolic space."),
        ("hyperbolc embeddings", "We embed words in hyperbolic space."),
        ("Echo Routing", "We call this routing by echoes."),
        ("HLQT", "It is a hashed low quota table."),
        ("quaternion echo gating (QEG)", "QEG helps."),
    ],
)
def test_another_spelling_or_a_description_supports_it(term, words):
    assert takeaway(f"It uses {term}.")
    assert findings(f"## Summary\n\nIt uses {term}.", paper(words)) == []


@pytest.mark.parametrize(
    ("term", "words"),
    [
        (
            "LayerNorm",
            "We address it by normalizing layer inputs. Two layers. Normalization helps.",
        ),
        ("sequence parallelism", "The sequence length and the parallel size vary."),
        ("RoPE", "It has a useful property."),
        ("LoRA", "We leave that exploration."),
        ("ZeRO", "It starts at zero."),
        ("KTO", "We set k to 4."),
        ("experience replay", "We replace it."),
    ],
)
def test_words_that_only_look_alike_do_not(term, words):
    assert takeaway(f"It uses {term}.", paper(words)) == [term]


def test_a_figures_words_support_it():
    assert takeaway("It uses dropout.", paper(other_text="Softmax\nDropout")) == []


def test_the_bibliography_is_no_support_and_is_quoted():
    cited = "N. Srivastava. Dropout: a simple way. 2014."
    (found,) = findings("It uses dropout.", paper(cited=cited))
    assert found.severity is None
    assert f'Only the bibliography has it, which is no support: "{cited}"' in found.message


def test_a_general_word_that_the_paper_lacks_is_only_listed():
    (found,) = findings("It uses causal masking.", paper("We mask what follows."))
    assert found.severity == "info"
    assert 'no form of "causal"' in found.message


@pytest.mark.parametrize(
    "body", ["## Key takeaways\n\n- Hyperbolic embedding of words", "## Method\n\n- NEFTune helps"]
)
def test_an_unlisted_term_that_only_opens_an_item_is_listed_without_a_ticket(body):
    (found,) = findings(body)
    assert found.severity == "info"


def test_a_phrase_around_a_listed_term_is_one_finding():
    line = "It uses counterfactual data augmentation."
    assert takeaway(line) == ["data augmentation"]
    assert takeaway(line, paper("We augment it.")) == ["counterfactual data augmentation"]


def test_a_paper_that_was_not_read_whole_is_not_accused():
    excerpt = PaperText(Document([], passages=[Passage("paragraph", FILLER, ":1")]))
    cut = paper(gaps=["It inputs method.tex, which is not in its folder."])
    without_appendix = paper("Appendix A has the settings, and Appendix B the rest.")
    for text in (excerpt, cut, without_appendix):
        assert text.unread
        assert findings("It uses dropout.", text) == []
    assert alarms("It uses dropout.", paper(gaps=["Table 2 (page 3) has a caption, but no cells."]))


@pytest.mark.parametrize(
    ("title", "term"),
    [
        ("Use sequence parallelism for attention layers", "sequence parallelism"),
        ("Consider alternatives like LayerNorm for transformers", "LayerNorm"),
        ("Use gradient clipping during early training phase", "gradient clipping"),
        ("Overlap communication with backward pass", "Overlap communication"),
        ("Pad attention masks to block boundaries for better hardware utilization", "Pad"),
        ("Use perplexity-based filtering for quality assessment", "perplexity-based filtering"),
        ("Combine with standard attention for hybrid approaches", None),
        ("Compute the statistic without centering (RMSNorm)", "RMSNorm"),
        ("Use a larger batch rather than gradient accumulation when training with Muon", None),
        ("Do not use dropout", None),
    ],
)
def test_a_practice_is_held_to_what_its_title_recommends(title, term):
    assert practice(title, [PLAIN]) == ([(term, ["source"])] if term else [])


def test_any_source_supports_a_practice_and_a_missing_one_may():
    has = paper("We use mixup.")
    assert practice("Use mixup", [PLAIN, has]) == []
    assert practice("Use mixup", [PLAIN, None]) == []
    assert practice("Use mixup", [PLAIN, paper()]) == [("mixup", ["source"])]


def test_an_origin_is_judged_alone_and_with_the_source_is_one_finding():
    has = paper("We use mixup.")
    assert practice("Use mixup", [has], [PLAIN]) == [("mixup", ["introduced_by"])]
    assert practice("Use mixup", [PLAIN], [PLAIN]) == [("mixup", ["source", "introduced_by"])]
    assert practice("Use mixup", [has], [PLAIN, None]) == []


def test_a_project_adds_terms_spellings_and_signs():
    typed = """
terms:
  rotary embedding: {signs: [turn queries]}
  slow start: {spellings: [soft launch]}
factors:
  regularizer: {levels: {mixup: [mixup, input blending]}}
"""
    vocabulary = Vocabulary(parse_yaml(typed, "vocabulary.yaml"))
    line = "It uses RoPE, mixup and a slow start."
    assert takeaway(line) == ["RoPE", "mixup"]
    assert takeaway(line, vocabulary=vocabulary) == ["RoPE", "mixup", "slow start"]
    text = paper("We turn the queries. A soft launch helps, as does input blending.")
    assert takeaway(line, text, vocabulary=vocabulary) == []
    with pytest.raises(InputError, match="no letter or digit"):
        Vocabulary(parse_yaml("terms: {mixup: {signs: ['++']}}", "vocabulary.yaml"))


def test_each_built_in_spelling_names_its_own_term_and_supports_it():
    terms = terms_of(VOCABULARY)
    for term in terms.listed:
        for spelling in term.spellings:
            assert [it.name for it, _ in terms.listed_in(spelling)] == [term.name], spelling
            text = Document([], passages=[Passage("paragraph", f"We use {spelling} here.", ":1")])
            assert PaperText(text).evidence_for(term) == "named", spelling


def test_the_benchmark_counts_a_plant_only_where_it_is_found():
    link = PaperLink("own", 1, "LIT-001", "heron", "papers/heron.yaml", "")
    text = HEAD.format("") + "## Key takeaways\n\n- A network\n"
    cut = paper(gaps=["It is cut short."])
    counts = measure(
        [RealNote("a.md", text, {link: PLAIN}), RealNote("b.md", text, {link: cut})], 0
    )
    assert counts["note", "a.md"]["planted"] == counts["note", "b.md"]["planted"] == 24
    assert counts["note", "a.md"]["ticketed"] >= 20
    assert counts["note", "b.md"]["ticketed"] == 0
