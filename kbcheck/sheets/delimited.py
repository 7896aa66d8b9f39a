"""CSV and TSV text as rows of cells, and the guard that keeps a spreadsheet from running a cell as a formula."""

import csv
import io
import re
from collections.abc import Iterator

from kbcheck.domain.errors import InputError

DELIMITERS = ",;\t|"
_FORMULA = re.compile(r"'*(?:\s*[=+\-@＝＋－＠]|[\t\r])")
"""East Asian versions of Excel take the full-width signs too."""


def guard(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def _unguard(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def records(text: str, delimiter: str, name: str) -> Iterator[list[str]]:
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    lines = io.StringIO(text, newline=None).readlines()
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    while (start := reader.line_num) < len(lines):
        try:
            cells = next(reader)
        except csv.Error:
            if reader.line_num > start + 1 or lines[start].count('"') % 2:
                raise InputError(
                    f'{name}, line {start + 1}: a quotation mark (") opens a cell and is not closed. '
                    'Close it, and write a quotation mark inside a cell as "".'
                ) from None
            # Typed by hand, as in: "Remote" means what?
            cells = next(csv.reader([lines[start]], delimiter=delimiter, skipinitialspace=True))
        yield [_unguard(cell) for cell in cells]
