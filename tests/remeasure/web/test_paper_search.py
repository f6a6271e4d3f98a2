import json

import pytest

PAPERS = {
    "qknorm": ("Henry", "Query-Key Normalization for Transformers", "2010.04245"),
    "tears": ("Nguyen", "Transformers without Tears", "1910.05895"),
    "laws": ("Müller", "On Henry's Law, Revisited in 2020", "2101.00001"),
    "li2021": (None, "Scaling", None),
}


@pytest.fixture(scope="module")
def client(new_lab, serving):
    lab = new_lab()
    for paper, known in PAPERS.items():
        given = {
            key: it for key, it in zip(("first_author", "title", "arxiv"), known, strict=True) if it
        }
        lab.write(f"papers/{paper}.yaml", json.dumps({"id": paper, **given}))
    assert lab.check() == ""
    with serving(lab) as client:
        yield client


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("", "laws li2021 qknorm tears"),
        ("Henry et al.", "qknorm"),
        ("Henry et al. (2020a)", "qknorm"),
        ("henry 2020", "qknorm"),
        ("henry2020", "qknorm"),
        ("henry", "qknorm laws"),
        ("Li et al., 2021", "li2021"),
        ("mueller", "laws"),
        ("2010.04245", "qknorm"),
        ("https://arxiv.org/abs/2010.04245v1", "qknorm"),
        ("transformers  QUERY key", "qknorm"),
        ("norm", "qknorm"),
        ("Smith 2020", ""),
        ("%", ""),
    ],
)
def test_a_paper_is_found_as_people_type_it(client, typed, found):
    assert client.words("/papers", "//tbody//a", q=typed) == found.split()


@pytest.mark.parametrize("typed", ["Nguyen & Salazar, 2019", "nguyen 2020"])
def test_an_unknown_coauthor_or_another_year_gives_the_closest_paper_and_says_so(client, typed):
    (page,) = client.words("/papers", q=typed)
    assert "No paper matches every word" in page and "tears" in page and "qknorm" not in page
