import pytest

from tasks.read.formats import read_document
from tasks.read.named_grids import named_grids

PAPER = r"""\title{Larks}\begin{document}\maketitle
\begin{abstract}We gain $2.5\pm0.1$ BLEU.\end{abstract}
\section{Results}\label{sec:results}
Jay~\citep{lee} is worse % for now
than ours, see Table~\ref{tab:main}.\footnote{On one seed.}
% a comment

As \cref{sec:results} shows, $\pm$$1$ holds:
\begin{equation} x = 77.7 \end{equation}
\begin{table}\caption{Scores.}\label{tab:main}
\begin{tabular}{lc} Model & BLEU \\ \hline Jay \cite{lee} & 24.8\tnote{a} \end{tabular}
\begin{tablenotes}\item[a] Taken from its paper.\end{tablenotes}\end{table}
\bibliography{refs}"""
BIBITEM = r"""\begin{thebibliography}{1}
\bibitem[Lee et~al.(2020)Lee, Kim, and Park]{lee} Ann Lee, Bo Kim, and Cy Park.
\newblock Jays sing. \newblock \emph{arXiv:2001.08361}, 2020.
\end{thebibliography}"""
BIBTEX = """@book{unused, title = {Herons}}
@article{lee,
  author = "Lee, Ann and Kim, Bo", title = {{J}ays sing},
  year = 2020, eprint = {2001.08361}
}"""


@pytest.fixture
def read(tmp_path):
    def read(body, files=None):
        for name, text in {"paper.tex": body + r"\end{document}", **(files or {})}.items():
            (tmp_path / name).write_text(text, encoding="utf-8")
        return read_document(tmp_path / "paper.tex", "paper.tex")

    return read


def test_passages_read_as_they_are_printed(read):
    document = read(PAPER, {"paper.bbl": BIBITEM})
    assert [(it.kind, it.text, it.place) for it in document.passages[:-1]] == [
        ("title", "Larks", ":1"),
        ("abstract", "We gain 2.5 ± 0.1 BLEU.", ":2"),
        ("heading", "1 Results", ":3"),
        ("paragraph", "Jay (Lee et al., 2020) is worse than ours, see Table 1.", ":4"),
        ("footnote", "On one seed.", ":5"),
        ("paragraph", "As Section 1 shows, ±1 holds:", ":8"),
        ("caption", "Table 1: Scores.", ":10"),
    ]
    assert (document.passages[3].section, document.passages[3].cites) == ("1 Results", ["lee"])
    assert document.tables[0].footnotes == ["a Taken from its paper."]
    assert {"77.7", "24.8"} <= set(document.text.split())


@pytest.mark.parametrize(
    ("typed", "files"), [(BIBITEM, {}), ("", {"paper.bbl": BIBITEM}), ("", {"refs.bib": BIBTEX})]
)
def test_a_rows_citation_leads_to_its_reference(read, typed, files):
    document = read(PAPER + typed, files)
    (cited,) = document.references
    assert named_grids(document.tables)[0].grid.rows[0].cites == [cited.key]
    assert (cited.first_author, cited.year, cited.title) == ("Lee", 2020, "Jays sing")
    assert cited.arxiv == "2001.08361"


@pytest.mark.parametrize(
    ("row", "bold", "underlined"),
    [
        (r"A & \textbf{25.6} $\pm$ 0.1 & 25.6 (\textbf{+1})", "a", ""),
        (r"A & \bf 25.6 & {\bfseries} 25.6", "a", ""),
        (r"A & $\mathbf{25.6}$ & $\bm{25.6}_{\pm 1}$", "ab", ""),
        (r"A & \textbf{$25.6$} & \boldmath $25.6$", "b", ""),
        (r"A & \underline{25}.6 & \uline{\textbf{25.6}}", "b", "ab"),
        (r"A & \best{25.6} & \textcolor{white}{0}\underline{25.6}", "a", "b"),
        (r"A & {\small\underline{25}}{\small .6} & \multicolumn{1}{c}{\bf 25.6}", "b", "a"),
        (r"\rowfont{\bfseries} A & 25.6 & 25.6", "ab", ""),
        (r"A & {\ul \textbf{25.6}} & {\ul 25.6}", "a", "ab"),
        (r"A & $\symbf{25.6}$ & \underbar{25.6}", "a", "b"),
        (r"A & \pdfliteral direct {2 Tr 0.3 w}25.6\pdfliteral{0 Tr 0 w} & 25.6", "a", ""),
        (r"\bf A & 25.6 & 25.6", "", ""),
    ],
)
def test_emphasis_is_read_and_never_changes_the_number(read, row, bold, underlined):
    preamble = r"\newcommand{\best}[1]{\textcolor{red}{\textbf{#1}}}\begin{document}"
    table = rf"\begin{{tabular}}{{lcc}} Model & a & b \\ \hline {row} \end{{tabular}}"
    (found,) = named_grids(read(preamble + table).tables)[0].grid.rows
    assert [cell.digits for cell in found.cells.values()] == ["25.6", "25.6"]
    assert (found.bold, found.underlined) == (set(bold), set(underlined))


def test_grey_text_is_read(read):
    row = r"A & \textcolor{gray}{1.5} & \color[HTML]{9B9B9B} 2.5 & \textcolor{red}{3.5} & 4.5"
    table = rf"\begin{{tabular}}{{lcccc}} Model & a & b & c & d \\ \hline {row} \end{{tabular}}"
    (found,) = named_grids(read(r"\begin{document}" + table).tables)[0].grid.rows
    assert found.greyed == {"a", "b"}
