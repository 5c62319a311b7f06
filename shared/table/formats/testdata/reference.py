"""Prints a digest of each column of a folder's files, as pyreadstat and xlrd read them.

Usage: python reference.py FOLDER > public.txt
"""

import datetime
import functools
import hashlib
import math
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyreadstat
import xlrd

# A sheet's name, and a column's name, label, codes and cells.
Column = tuple[str, str, str, list[str], list[str]]
READERS = {
    ".sav": pyreadstat.read_sav,
    ".zsav": pyreadstat.read_sav,
    ".dta": pyreadstat.read_dta,
    ".sas7bdat": pyreadstat.read_sas7bdat,
    ".xpt": pyreadstat.read_xport,
}


def spell(value: Any, single: bool = False) -> str:
    if value is None or isinstance(value, float) and math.isnan(value):
        return ""
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ", "seconds").removesuffix(" 00:00:00")
    if isinstance(value, datetime.time):
        return value.isoformat("seconds").removeprefix("0")
    if isinstance(value, float):
        return np.format_float_positional(np.float32(value) if single else value + 0.0, trim="-")
    return str(value).strip()


def spell_codes(labels: dict[Any, str], numeric: bool) -> list[str]:
    """Labels of the kinds of missing are left out, as such cells are just missing."""
    known = {code: label for code, label in labels.items() if not (numeric and isinstance(code, str))}
    return sorted(f"{spell(code)}={label.strip()}" for code, label in known.items())


def data_set(path: Path) -> Iterator[Column]:
    read = functools.partial(READERS[path.suffix], str(path), output_format="dict")
    stored, about = read(disable_datetime_conversion=True)

    def alone(name: str, row: int) -> Any:
        try:
            return read(usecols=[name], row_offset=row, row_limit=1)[0][name][0]
        except OverflowError:
            return stored[name][row]

    try:
        cells = read()[0]
    except OverflowError:  # pyreadstat fails on a date past the year 9999, which then stays a number.
        cells = {name: [alone(name, row) for row in range(len(stored[name]))] for name in stored}
    for name in about.column_names:
        kind = about.readstat_variable_types[name]
        codes = spell_codes(about.variable_value_labels.get(name, {}), kind != "string")
        label = about.column_names_to_labels[name] or ""
        yield "", name, label.strip(), codes, [spell(cell, kind == "float") for cell in cells[name]]


def catalog(path: Path) -> Iterator[Column]:
    _, about = pyreadstat.read_sas7bcat(str(path))
    for name, labels in sorted(about.value_labels.items()):
        yield "", name.rstrip("."), "", spell_codes(labels, not name.startswith("$")), []


def sheet_cell(cell: Any, date_mode: int) -> str:
    if cell.ctype == xlrd.XL_CELL_DATE:
        moment = xlrd.xldate_as_datetime(cell.value, date_mode) + datetime.timedelta(seconds=0.5)
        return spell(moment.time() if cell.value < 1 else moment)
    if cell.ctype == xlrd.XL_CELL_NUMBER:
        return spell(float(f"{cell.value:.15g}"))
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        return str(bool(cell.value)).upper()
    return "#N/A" if cell.ctype == xlrd.XL_CELL_ERROR else spell(cell.value)


def workbook(path: Path) -> Iterator[Column]:
    book = xlrd.open_workbook(str(path), logfile=sys.stderr)
    for sheet in book.sheets():
        for number in range(sheet.ncols):
            yield sheet.name, str(number + 1), "", [], [sheet_cell(cell, book.datemode) for cell in sheet.col(number)]


def columns(path: Path) -> Iterator[Column]:
    return {".xls": workbook, ".sas7bcat": catalog}.get(path.suffix, data_set)(path)


def main() -> None:
    for path in sorted(Path(sys.argv[1]).iterdir()):
        for number, (sheet, name, label, codes, cells) in enumerate(columns(path), 1):
            digest = hashlib.sha256("\0".join([sheet, name, label, *codes, *cells]).encode()).hexdigest()[:16]
            print(f"{path.name} {number}: {len(codes)} codes, {len(cells)} cells, {digest}")


if __name__ == "__main__":
    main()
