"""Standalone LaTeX documents, for pdflatex with the base and recommended packages of TeX Live."""

_PACKAGES = r"""\usepackage[T1]{fontenc}
\usepackage{lmodern}
\usepackage{amsmath,amssymb,amsthm}
\usepackage{array,booktabs,longtable}"""

# In em, with a little to spare.
ARTICLE_WIDTH = 44.0
ARTICLE = rf"""\documentclass{{article}}
\usepackage[textwidth=16cm,vmargin=2.2cm]{{geometry}}
{_PACKAGES}
\allowdisplaybreaks[1]
\setlength{{\emergencystretch}}{{3em}}
\AtBeginDocument{{\abovedisplayskip=6pt plus 3pt \belowdisplayskip=\abovedisplayskip}}
\newtheorem{{theorem}}{{Theorem}}"""

SLIDES = rf"""\documentclass{{beamer}}
{_PACKAGES}
\usefonttheme[onlymath]{{serif}}
\setbeamertemplate{{navigation symbols}}{{}}
\setbeamertemplate{{footline}}[frame number]"""


def standalone(body: str, title: str = "", *, date: str = "", preamble: str = ARTICLE) -> str:
    """A whole document. The arguments are LaTeX, so users' text must be escaped first."""
    heading = [rf"\title{{{title}}}", r"\author{}", rf"\date{{{date}}}", r"\maketitle"] * bool(
        title
    )
    preamble += "\n\\usepackage{tikz}" * ("\\begin{tikzpicture}" in body)
    return "\n".join([preamble, r"\begin{document}", *heading, body.strip(), r"\end{document}", ""])
