import pytest

import combexact as cx
from combexact.documents.blocks import Display, Facts, Heading, Note, Paragraph, Style, Table
from combexact.documents.writers.html import as_html
from combexact.documents.writers.latex import as_latex
from combexact.documents.writers.markdown import as_markdown
from combexact.documents.writers.text import as_text
from combexact.formulas.typesetting.latex import to_latex
from combexact.syntax.text import to_text
from combexact.syntax.tree import Mul, Name, Number, Pow, Sign

SENTENCE = ["If ", cx.formula("j < n"), ", then", Display([cx.formula("C(n, j) > 0")]), "holds."]


def test_text_hangs_from_a_label_or_is_compact():
    labelled = as_text([Paragraph(SENTENCE, "Step 1.")])
    assert labelled == "\nStep 1. If j < n, then\n       C(n, j) > 0\n   holds."
    nested = as_text([Paragraph(SENTENCE, level=1)], compact=True)
    assert nested == "  If j < n, then\n      C(n, j) > 0\n  holds."


def test_markdown_has_dollar_signs_or_githubs_forms():
    blocks = [Paragraph(SENTENCE)]
    assert as_markdown(blocks) == "If $j < n$, then\n\n$$\nC_{n}^{j} > 0\n$$\n\nholds."
    assert as_markdown(blocks, github=True) == (
        "If $`j \\lt n`$, then\n\n```math\nC_{n}^{j} \\gt 0\n```\n\nholds."
    )


def test_a_display_stays_inside_its_latex_paragraph():
    assert as_latex([Paragraph(SENTENCE)], Style("binom")) == (
        "\\noindent If $j < n$, then\n"
        "\\begin{equation*}\n\\binom{n}{j} > 0\n\\end{equation*}\nholds."
    )


@pytest.mark.parametrize("write", [as_markdown, as_latex, as_html])
def test_words_stay_words_in_every_block(write):
    text = "$x$ <q>"
    tables = [Table([text], [[text]], wrapping) for wrapping in ((), (0,))]
    written = write(
        [Heading(text), Paragraph([text], text), Note(text), Facts([(text, text)]), *tables]
    )
    assert "$x$" not in written and "<q>" not in written


def test_a_sign_is_copied_as_one_symbol():
    tree = Mul((Name("k"), Pow(Sign("|A|"), Number(2))))
    assert (to_latex(tree), to_text(tree)) == ("k |A|^2", "k*|A|**2")
