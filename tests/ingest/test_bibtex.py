"""BibTeX and the LaTeX in its values."""

import pytest

import fewlabel


def test_latex_becomes_text(save):
    entry = r"""@string{j = "Caf{\'e}"}
        @misc{k, title = j # { {M\"{u}ller} \& \emph{co}: 5% of $\alpha$, \$3}}"""
    assert fewlabel.read(save(entry, "a.bib")).text[0] == "Café Müller & co: 5% of α, $3"


def test_bibtex_as_journals_write_it(save):
    text = r"""@journal-article{M{\"u}ller, Jr._2020, title={Tea},
            abstractNote={It cost $12 (p {\textless} 0.05, r $<$0.1) or $30: \url{a.example}}}
        @{k, title={Moss}}"""
    assert fewlabel.read(save(text, "a.bib")).text.tolist() == [
        "Tea\n\nIt cost $12 (p < 0.05, r <0.1) or $30: a.example",
        "Moss",
    ]


@pytest.mark.parametrize(
    ("written", "text"),
    [
        ("{Au}@{Pt} and {C}@N(2), shells", "Au@Pt and C@N(2), shells"),
        (r"Tea.$\backslash$nWe slept.\r\nAIMS: none", "Tea. We slept. AIMS: none"),
        (r"$\beta$blockers", "βblockers"),
    ],
)
def test_what_bibtex_values_may_hold(save, written, text):
    entries = f"@misc{{k,\n title={{{written}}}}}@misc{{j, title={{Moss}}}}"
    assert fewlabel.read(save(entries, "a.bib")).text.tolist() == [text, "Moss"]


def test_a_bibtex_entry_without_its_start_is_not_passed_over(save):
    with pytest.raises(fewlabel.InputError, match="after the entry's closing brace"):
        fewlabel.read(save("@misc{k, title={a}}\nmisc{j,\n title={b}}", "a.bib"))


def test_a_bibtex_entry_that_does_not_end_is_named(save):
    with pytest.raises(fewlabel.InputError, match=r"a\.bib, record at line 2: the value"):
        fewlabel.read(save("\n@misc{k, title={a {b,\n}\n@misc{j, title={c}}", "a.bib"))
