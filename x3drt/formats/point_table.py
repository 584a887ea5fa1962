"""A CSV file of points, to which a column is added. Its separator, decimal mark and other cells stay as they are."""

import csv
import io
import json
import math
import re
from dataclasses import dataclass

from x3drt.formats.source import Source

_SEPARATORS = "\t;,| "
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")
#: Header names of the first coordinate, and of the second, the most telling first.
_NAMES = (("longitude", "lon", "long", "lng", "x"), ("latitude", "lat", "y", "z"))


@dataclass
class PointTable:
    rows: list[list[str]]
    separator: str
    decimal_comma: bool
    #: The row of column names, or -1.
    header: int
    #: The rows with data, by index: the line, and the two coordinates, NaN where their cells are empty.
    points: dict[int, tuple[int, float, float]]

    def with_column(self, name: str, values: list[float]) -> str:
        """The text of the table, with a value to the thousandth for each of `points`, or none for NaN."""
        mark = "," if self.decimal_comma else "."
        cells = [f"{value:z.3f}".replace(".", mark) if math.isfinite(value) else "" for value in values]
        added = dict(zip(self.points, cells, strict=True)) | {self.header: name}
        width = max((len(row) for index, row in enumerate(self.rows) if index in added), default=0)
        text = io.StringIO()
        csv.writer(text, delimiter=self.separator, lineterminator="\n").writerows(
            [*row, *[""] * (width - len(row)), added[index]] if index in added else row
            for index, row in enumerate(self.rows)
        )
        return text.getvalue()


def read_point_table(source: Source) -> PointTable:
    """The coordinates are in the columns that the header names so, or else in the first two that hold numbers."""
    try:
        # Bytes that are no UTF-8 can only be in cells that are passed through, and go out again unchanged.
        text = source.data.decode(json.detect_encoding(source.data), "surrogateescape")
        separator = max(_SEPARATORS, key=lambda mark: _likeness(_split(text[:20_000], mark)))
        lines = _split(text, separator)
    except (csv.Error, UnicodeError) as error:
        raise source.error(f"not a CSV table: {error}") from None
    rows = [row for _, row in lines]
    first = next((index for index, row in enumerate(rows) if len(_numeric(row)) >= 2), None)
    if first is None:
        raise source.error("no row has two numbers; each needs a longitude and a latitude in decimal degrees")
    header, columns = _columns(rows, first, source, lines[first][0])
    points, decimal_comma = {}, False
    for index, (line, row) in enumerate(lines):
        cells = [_plain(row[column]) if column < len(row) else "" for column in columns]
        if index < (header + 1 or first) or not "".join(row).strip() or row[0].startswith("#"):
            continue
        for cell in cells:
            if cell and not _NUMBER.fullmatch(cell):
                raise source.error(f"{cell!r} is not a number; coordinates must be plain decimals", line)
        decimal_comma |= "," in "".join(cells)
        x, y = (float(cell.replace(",", ".")) if cell else math.nan for cell in cells)
        points[index] = line, x, y
    return PointTable(rows, separator, decimal_comma, header, points)


def _split(text: str, separator: str) -> list[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=separator == " ")
    return [(reader.line_num, row) for row in reader]


def _likeness(lines: list[tuple[int, list[str]]]) -> int:
    return sum(len(_numeric(row)) >= 2 for _, row in lines)


def _plain(cell: str) -> str:
    return cell.strip().replace("\N{MINUS SIGN}", "-").removesuffix("\N{DEGREE SIGN}")


def _numeric(row: list[str]) -> list[int]:
    return [column for column, cell in enumerate(row) if _NUMBER.fullmatch(_plain(cell))]


def _columns(rows: list[list[str]], first: int, source: Source, line: int) -> tuple[int, list[int]]:
    """The header's row, and the columns of the two coordinates."""
    above = [index for index in range(first) if sum(bool(cell.strip()) for cell in rows[index]) >= 2]
    for index in above[::-1]:
        words = [re.findall("[a-z]+", cell.lower()) for cell in rows[index]]
        found = [[at for name in names for at, own in enumerate(words) if name in own] for names in _NAMES]
        if all(found) and found[0][0] != found[1][0]:
            return index, [found[0][0], found[1][0]]
    numeric = _numeric(rows[first])
    cells = [_plain(rows[first][column]) for column in numeric]
    if (
        len(cells) > 2
        and cells[0].isdigit()
        and not (cells[1].lstrip("+-").isdigit() and cells[2].lstrip("+-").isdigit())
    ):
        message = f"{cells[0]} may be a row number or a coordinate; name the columns lon and lat in a header"
        raise source.error(message, line)
    return above[-1] if above else -1, numeric[:2]
