"""Read and write CSV as spreadsheets really save it."""

import codecs
import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from mlcourse import CourseError

MOST_SHEET_BYTES = 200 * 2**20
_MOST_TITLE_ROWS = 20
csv.field_size_limit(2**24)  # A Moodle worksheet holds whole online-text submissions.


@dataclass
class Row:
    number: int  # As a spreadsheet shows it.
    cells: list[str]
    raw: str

    def get(self, column: int | None) -> str:
        return self.cells[column].strip() if column is not None and column < len(self.cells) else ""


@dataclass
class Sheet:
    path: Path
    delimiter: str
    byte_order_mark: str
    above: list[Row]  # Titles, if any, and then the header.
    body: list[Row]

    @property
    def titles(self) -> list[str]:
        return [title.strip() for title in self.above[-1].cells]

    def column(self, title: str) -> int | None:
        titles = list(map(plain_title, self.titles))
        return titles.index(plain_title(title)) if plain_title(title) in titles else None

    def problem(self, row: Row, text: str) -> str:
        return f"{self.path.name}, row {row.number}: {text}"

    def set(self, row: Row, column: int, value: str) -> None:
        row.cells += [""] * (column + 1 - len(row.cells))
        row.cells[column] = value
        line = io.StringIO()
        csv.writer(line, delimiter=self.delimiter).writerow(row.cells)
        row.raw = line.getvalue().removesuffix("\r\n") + row.raw[len(row.raw.rstrip("\r\n")) :]

    def text(self) -> str:
        """Rows that were not `set` keep their every byte."""
        return self.byte_order_mark + "".join(row.raw for row in self.above + self.body)


def plain_title(title: str) -> str:
    return re.sub(r"[\s_-]+", " ", title).strip().casefold()


def _rows(lines: list[str], delimiter: str) -> Iterable[Row]:
    reader, start = csv.reader(lines, delimiter=delimiter, skipinitialspace=True), 0
    for number, cells in enumerate(reader, 1):
        yield Row(number, cells, "".join(lines[start : reader.line_num]))
        start = reader.line_num


def read_sheet(path: Path, is_header: Callable[[list[str], list[str]], bool], wanted: str) -> Sheet:
    """`is_header` sees a row's plain titles and the next filled row. It settles the separator."""
    if not path.is_file():
        raise CourseError(f"{path} does not exist.")
    if path.stat().st_size > MOST_SHEET_BYTES:
        raise CourseError(f"{path} is larger than the limit of {MOST_SHEET_BYTES // 2**20} MB.")
    content = path.read_bytes()
    try:
        lines = io.StringIO(content.decode("utf-8-sig"), newline="").readlines()
    except UnicodeDecodeError:
        raise CourseError(f'{path} is not UTF-8 text. Save it again as "CSV UTF-8".') from None
    mark = "\ufeff" if content.startswith(codecs.BOM_UTF8) else ""
    for delimiter in ",;\t|":
        try:
            rows = list(_rows(lines, delimiter))
        except csv.Error as error:
            raise CourseError(f"{path} is not a readable CSV file: {error}.") from None
        filled = [row for row in rows if any(cell.strip() for cell in row.cells)][:_MOST_TITLE_ROWS]
        for row, below in zip(filled, [*filled[1:], Row(0, [], "")], strict=False):
            if is_header(list(map(plain_title, row.cells)), below.cells):
                return Sheet(path, delimiter, mark, rows[: row.number], rows[row.number :])
    raise CourseError(f'{path} has no header row with {wanted}. Is it saved as "CSV UTF-8"?')


def parse_number(text: str) -> float | None:
    """With a decimal point or comma. Points are never in the thousands, so neither is ambiguous."""
    text = unicodedata.normalize("NFKC", text)  # Full-width digits, as typed in Japan.
    if re.fullmatch(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d\d?)?", text):
        return float(text.replace(",", "."))
    return None


def format_number(value: float | None) -> str:
    return "" if value is None else f"{round(value, 2):g}"


_FORMULA = re.compile(r"'*\s*[=+\-@]|'*[\t\r]")


def as_text(value: str) -> str:
    """An apostrophe stops a spreadsheet from running text as a formula."""
    return f"'{value}" if _FORMULA.match(value) else value


def from_text(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def csv_text(rows: Iterable[Iterable[str]], delimiter: str = ",") -> str:
    text = io.StringIO()
    # A spreadsheet that splits on another separator could find a formula in unquoted text.
    writer = csv.writer(text, delimiter=delimiter)
    quoting = csv.writer(text, delimiter=delimiter, quoting=csv.QUOTE_ALL)
    for row in rows:
        cells = list(map(as_text, row))
        (quoting if re.search(r"[,;\t]\s*[=+\-@]", "".join(cells)) else writer).writerow(cells)
    return text.getvalue()
