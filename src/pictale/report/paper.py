"""Tables as a paper has them, with intervals in brackets: CSV, LaTeX and Word."""

import io
import re
from collections.abc import Mapping, Sequence

from pictale.io.results import to_csv
from pictale.report.table import ReportTable
from pictale.report.wording import UNKNOWN, capitalised

_SYNTHETIC = "Synthetic data."
_SYMBOLS = "le ge ne approx alpha beta varepsilon lambda mu"
_IN_LATEX = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    **{sign: f"${sign}$" for sign in "<>|"},
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    "[": "{[}",
    "−": "$-$",
    **{sign: f"$\\{name}$" for sign, name in zip("≤≥≠≈αβελμ", _SYMBOLS.split(), strict=True)},
    UNKNOWN: "--",
}
_PIECE = re.compile(r"[^\s._/]*[._/](?=[^\W\d])|[^\s]{1,14}")
"""What must stay on one line."""
_LONGEST_ROW = 36
"""Rows that fit on a page. A longer table is set in several parts."""


def paper_files(tables: Mapping[str, ReportTable], is_synthetic: bool) -> dict[str, str | bytes]:
    """By file name. One Word file holds them all."""
    files: dict[str, str | bytes] = {"paper/tables.docx": _word(tables, is_synthetic)}
    for name, table in tables.items():
        header, *rows = table.texts()
        # Without the byte-order mark, Excel would garble the minus signs.
        files[f"paper/{name}.csv"] = to_csv(header, rows + [[_SYNTHETIC]] * is_synthetic).encode(
            "utf-8-sig"
        )
        files[f"paper/{name}.tex"] = latex(table, is_synthetic)
    return files


def latex(table: ReportTable, is_synthetic: bool) -> str:
    """A `tabular` for the booktabs package, as wide as the text. Its cells wrap."""
    header, *rows = texts = table.texts()
    needs = [_need(column) for column in zip(*texts, strict=True)]
    columns = "".join(
        rf"p{{\dimexpr {need / sum(needs) - 0.0005:.3f}\linewidth-2\tabcolsep}}" for need in needs
    )

    def line(cells: list[str]) -> str:
        sides = [r"\raggedright ", *[r"\raggedleft "] * (len(cells) - 1)]
        return (
            " & ".join(side + _escaped(cell) for side, cell in zip(sides, cells, strict=True))
            + r" \tabularnewline"
        )

    warning = [rf"\multicolumn{{{len(header)}}}{{l}}{{{_SYNTHETIC}}} \\"] * is_synthetic
    opening = [rf"\noindent\begin{{tabular}}{{{columns}}}", r"\toprule", line(header), r"\midrule"]
    closing = [r"\bottomrule", *warning, r"\end{tabular}\par"]
    parts = (rows[first : first + _LONGEST_ROW] for first in range(0, len(rows), _LONGEST_ROW))
    body = (text for part in parts for text in (*opening, *map(line, part), *closing))
    return "\n".join([r"{\footnotesize\setlength{\tabcolsep}{3pt}", *body, "}", ""])


def _need(column: Sequence[str]) -> float:
    """In characters: its longest piece, and a share of what more its cells hold."""
    longest = max(_width(piece) for cell in column for piece in _PIECE.findall(cell) or [""])
    return longest + 2 + 0.25 * max(min(max(map(len, column[1:])), 40) - longest, 0)


def _width(text: str) -> float:
    """Capitals and signs are wide."""
    return sum(1 if each.islower() or each.isdigit() or each in ".,()" else 1.5 for each in text)


def _escaped(text: str) -> str:
    """Text that LaTeX shows as it is, except that the paper's symbols get subscripts."""
    if symbol := re.match(r"z_[SATM]\b", text):
        return f"${symbol[0]}$ {_escaped(text[symbol.end() :])}".strip()
    words = (
        ("".join(_IN_LATEX.get(x, x) for x in piece) for piece in _PIECE.findall(word))
        for word in text.split()
    )
    return " ".join(r"\allowbreak{}".join(pieces) for pieces in words)


def _word(tables: Mapping[str, ReportTable], is_synthetic: bool) -> bytes:
    import docx
    from docx.enum.text import WD_ALIGN_PARAGRAPH
    from docx.shared import Pt

    document, file = docx.Document(), io.BytesIO()
    document.styles["Normal"].font.size = Pt(9)
    document.core_properties.author = document.core_properties.comments = ""
    for name, table in tables.items():
        document.add_heading(capitalised(name.replace("-", " ")), level=2)
        grid = document.add_table(0, len(table.header), "Light Shading")
        for texts in table.texts(lambda text: re.sub(r"[\x00-\x1f]", " ", text)):
            for column, (cell, text) in enumerate(zip(grid.add_row().cells, texts, strict=True)):
                cell.text = text
                cell.paragraphs[0].alignment = WD_ALIGN_PARAGRAPH.RIGHT if column else None
        document.add_paragraph(_SYNTHETIC * is_synthetic)
    document.save(file)
    return file.getvalue()
