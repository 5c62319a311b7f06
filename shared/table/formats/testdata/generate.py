"""Writes one synthetic table in every format, each by the program that people write it with.

Needs pandas, pyarrow, pyreadstat and openpyxl, LibreOffice's soffice, and the ReadStat library.
"""

import ctypes
import ctypes.util
import datetime
import decimal
import gzip
import subprocess
import tempfile
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat

HERE = Path(__file__).parent
ROWS = 12
PAIN = {1: "légère", 2: "moderate", 3: "severe, at rest"}
LABELS = {"id": "id", "age": "Age (years)", "gluc": "Fasting glucose (mmol/L)", "pain": "Chest pain"}


def patients() -> pd.DataFrame:
    random = np.random.default_rng(1)
    table = pd.DataFrame(
        {
            "id": [f"{row:04}" for row in range(ROWS)],
            "age": random.integers(20, 90, ROWS),
            "gluc": (random.normal(6, 2, ROWS) - 5).round(3),
            "pain": random.integers(1, 4, ROWS),
            "seen": pd.Timestamp("1959-12-20") + pd.to_timedelta(random.integers(0, 30000, ROWS), unit="D"),
            "drawn": pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(1, 10**7, ROWS), unit="s"),
            "note": ["5'11\" tall" + " and well" * 35, ""] + ["ok"] * (ROWS - 2),
        }
    )
    table.loc[3, "gluc"] = np.nan
    return table.assign(seen=table.seen.dt.date)


def write_statistics(coded: pd.DataFrame) -> None:
    declared = coded.fillna({"gluc": 99.0})
    for name, options in {
        "plain.sav": {},
        "rows.sav": {"row_compress": True},
        "blocks.zsav": {"compress": True},
    }.items():
        pyreadstat.write_sav(
            declared,
            str(HERE / name),
            column_labels=LABELS,
            variable_value_labels={"pain": PAIN},
            missing_ranges={"gluc": [{"lo": 98, "hi": 99}]},
            **options,
        )
    pyreadstat.write_dta(coded, str(HERE / "readstat.dta"), column_labels=LABELS, variable_value_labels={"pain": PAIN})
    dated = coded.assign(seen=pd.to_datetime(coded.seen), gluc=coded.gluc.astype("float32"))
    for version, order in {114: ">", 117: "<", 118: "<", 119: "<"}.items():
        options = {"convert_strl": ["note"]} if version > 114 else {}
        (dated if options else dated.drop(columns="note")).to_stata(
            HERE / f"pandas{version}.dta",
            version=version,
            byteorder=order,
            write_index=False,
            variable_labels=LABELS,
            value_labels={"pain": PAIN},
            convert_dates={"seen": "td", "drawn": "tc"},
            **options,
        )


def write_by_readstat(name: str, coded: pd.DataFrame, wide: bool = False, stata: int = 0) -> None:
    """pyreadstat writes no .sas7bdat or early .dta, so this calls the library under it. The wide file is also compressed."""
    library = ctypes.CDLL(ctypes.util.find_library("readstat"))
    for maker in ("writer_init", "add_variable", "add_label_set"):
        getattr(library, "readstat_" + maker).restype = ctypes.c_void_p
    content = bytearray()

    @ctypes.CFUNCTYPE(ctypes.c_ssize_t, ctypes.c_void_p, ctypes.c_size_t, ctypes.c_void_p)
    def collect(data: int, size: int, _: int) -> int:
        content.extend(ctypes.string_at(data, size))
        return size

    text, whole, double = 0, 3, 5
    writer = ctypes.c_void_p(library.readstat_writer_init())
    library.readstat_set_data_writer(writer, collect)
    library.readstat_writer_set_file_format_is_64bit(writer, wide)
    labels = ctypes.c_void_p(library.readstat_add_label_set(writer, whole if stata else double, b"PAIN"))
    for code, label in PAIN.items():
        if stata:
            library.readstat_label_int32_value(labels, code, label.encode("cp1252"))
        else:
            library.readstat_label_double_value(labels, ctypes.c_double(code), label.encode())
    if name.endswith("cat"):
        library.readstat_begin_writing_sas7bcat(writer, None)
    else:
        library.readstat_writer_set_compression(writer, wide)
        start = pd.Timestamp("1960-01-01")
        coded = coded.assign(
            seen=(pd.to_datetime(coded.seen) - start).dt.days, drawn=(coded.drawn - start).dt.total_seconds()
        )
        formats = {"seen": b"DATE", "drawn": b"DATETIME", "pain": b"PAIN"}
        if stata:
            coded, formats = coded.assign(drawn=1000 * coded.drawn), {"seen": b"%d", "drawn": b"%tc"}
        variables = []
        for column in coded:
            kind, width = (text, 4 if stata else 400) if column in ("id", "note") else (double, 8)
            variables.append(ctypes.c_void_p(library.readstat_add_variable(writer, column.encode(), kind, width)))
            library.readstat_variable_set_label(variables[-1], LABELS.get(column, "").encode())
            library.readstat_variable_set_format(variables[-1], formats.get(column, b""))
        if stata:
            library.readstat_variable_set_label_set(variables[3], labels)
            library.readstat_writer_set_file_format_version(writer, stata)
            library.readstat_begin_writing_dta(writer, None, ROWS)
        else:
            library.readstat_begin_writing_sas7bdat(writer, None, ROWS)
        for row in coded.itertuples(index=False):
            library.readstat_begin_row(writer)
            for variable, cell in zip(variables, row, strict=True):
                if isinstance(cell, str):
                    library.readstat_insert_string_value(writer, variable, cell.encode())
                elif np.isnan(cell):
                    library.readstat_insert_missing_value(writer, variable)
                else:
                    library.readstat_insert_double_value(writer, variable, ctypes.c_double(cell))
            library.readstat_end_row(writer)
    library.readstat_end_writing(writer)
    (HERE / name).write_bytes(content)


def write_spreadsheets(worded: pd.DataFrame) -> None:
    book = openpyxl.Workbook()
    book.active.append(["old", "table"])
    book.active.append([1, 2])
    book.active.sheet_state = "hidden"
    sheet = book.create_sheet("Patients")
    for row in [worded.columns, *worded.assign(id=worded.id.astype(int)).itertuples(index=False)]:
        sheet.append([None if pd.isna(cell) else cell for cell in row])
    for cell in sheet["A"]:
        cell.number_format = "0000"
    sheet["B2"].comment = openpyxl.comments.Comment("checked", "")
    odd = book.create_sheet("Odd")
    for row in [
        ["ward", "secret", "share", "dose", "sum", "long"],
        ["east", 1, 0.55, 5, "=D2*2", "é" * 9000],
        [None, 2, 0.3, 7.5, '="a"&"b"', "患" * 5000],
        ["west", 3, 0.1, 1, "=1/0", True],
        [],
        ["west", 4, 0.2, 2, "=1<2", -7],
    ]:
        odd.append(row)
    odd.merge_cells("A2:A3")
    odd.column_dimensions["B"].hidden = odd.row_dimensions[4].hidden = True
    for column, code in {"C": "0%", "D": '0.0" mg"'}.items():
        for cell in odd[column]:
            cell.number_format = code
    book.active = 1
    with tempfile.TemporaryDirectory() as folder:
        book.save(f"{folder}/libreoffice.xlsx")
        for extension in ("xls", "ods"):
            subprocess.run(
                ["soffice", "--headless", "--convert-to", extension, "--outdir", HERE, f"{folder}/libreoffice.xlsx"],
                check=True,
            )


def write_small_files() -> None:
    """These hold the rarer kinds of value, and are the fuzzers' seeds."""
    words = pd.DataFrame(
        {"word": ["größe", "plain", "not asked"], "at": [datetime.time(8, 30), None, datetime.time(23)]}
    )
    pyreadstat.write_sav(
        words,
        str(HERE / "small.sav"),
        row_compress=True,
        variable_value_labels={"word": {"plain": "simple"}},
        missing_ranges={"word": ["größe"]},
    )
    pyreadstat.write_xport(words, str(HERE / "small.xpt"), column_labels={"word": "a word" + " " * 40 + "(free)"})
    days = pd.to_datetime(["1959-10-01", "2024-07-01", None])
    pd.DataFrame({"word": words.word, "week": days, "quarter": days, "small": np.array([-1, 100, 0], "int8")}).to_stata(
        HERE / "small.dta", version=118, write_index=False, convert_dates={"week": "tw", "quarter": "tq"}
    )
    types = {
        "list": pa.array([[None, 1, 2], []]),
        "drugs": pa.array([[{"name": "a"}, {"name": "b"}], None]),
        "money": pa.array([decimal.Decimal("-1.25"), None]),
        "half": pa.array(np.array([0.5, 2], "float16")),
        "unsigned": pa.array([2**64 - 1, 0], pa.uint64()),
        "utc": pa.array([-1000, None], pa.timestamp("ms", "UTC")),
        "time": pa.array([datetime.time(8, 30), None]),
        "hash": pa.array([b"\xfe\x01", b"text"]),
        "flag": pa.array([True, False]),
    }
    bare = {"store_schema": False, "write_statistics": False}
    pq.write_table(pa.table(types), HERE / "types.parquet", compression="none", data_page_version="2.0", **bare)
    pq.write_table(
        pa.table({"a": [1, 5], "b": ["ab", "ac"], "c": ["x", "yz"], "d": [0.5, None], "e": [7, 8]}),
        HERE / "codecs.parquet",
        compression={"a": "none", "b": "none", "c": "gzip", "d": "brotli", "e": "lz4"},
        column_encoding={
            "a": "DELTA_BINARY_PACKED",
            "b": "DELTA_BYTE_ARRAY",
            "c": "DELTA_LENGTH_BYTE_ARRAY",
            "d": "BYTE_STREAM_SPLIT",
        },
        use_dictionary=False,
        **bare,
    )


def main() -> None:
    coded = patients()
    worded = coded.assign(pain=coded.pain.map(PAIN))
    text = worded.to_csv(index=False).encode()
    (HERE / "patients.csv").write_bytes(text)
    (HERE / "patients.csv.gz").write_bytes(gzip.compress(text, mtime=0))
    with zipfile.ZipFile(HERE / "patients.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in {
            "README.txt": b"Synthetic",
            "export/patients.csv": text,
            "__MACOSX/._patients.csv": b"\0",
        }.items():
            archive.writestr(name, content)
    write_statistics(coded)
    pyreadstat.write_xport(
        worded.drop(columns="note"), str(HERE / "version5.xpt"), column_labels=LABELS, file_format_version=5
    )
    pyreadstat.write_xport(
        worded, str(HERE / "version8.xpt"), column_labels=LABELS | {"note": "note" + " " * 40 + "(free)"}
    )
    write_by_readstat("narrow.sas7bdat", coded)
    write_by_readstat("wide.sas7bdat", coded, wide=True)
    write_by_readstat("formats.sas7bcat", coded)
    write_by_readstat("stata7.dta", coded.drop(columns="note"), stata=110)
    worded.to_parquet(HERE / "snappy.parquet")
    worded.astype({"pain": "category", "gluc": "float32", "age": "uint8"}).to_parquet(
        HERE / "zstd.parquet", compression="zstd", row_group_size=5, use_deprecated_int96_timestamps=True
    )
    write_spreadsheets(worded)
    write_small_files()


if __name__ == "__main__":
    main()
