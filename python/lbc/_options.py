"""Keyword arguments as the command line's flags."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ._cells import json_line, nested

Options = dict[str, Any]

# These hold no patient, so they may be kept, pickled and written to a temporary folder.
DOCUMENTS = ("dictionary", "effects", "settings", "site")
# The command line reads these as a line of CSV.
LISTS = ("exclude", "keep", "accept", "flip", "off", "level-words")
# These name columns, so a later one adds to an earlier one.
BY_COLUMN = ("exclude", "keep", "accept", "rename", "recode", "convert", "missing")


def merged(earlier: Options, later: Options) -> Options:
    both = {name: [earlier[name], later[name]] for name in BY_COLUMN if name in earlier and name in later}
    return {**earlier, **later, **both}


def snapshot(options: Mapping[str, Any]) -> Options:
    """Spell the names as flags, and read the documents, so that later changes to their files do not count."""
    named = {name.replace("_", "-"): value for name, value in options.items() if value is not None}
    return {name: _document(value) if name in DOCUMENTS else value for name, value in named.items()}


def _document(value: Any) -> bytes:
    if isinstance(value, bytes):
        return value
    if isinstance(value, str | os.PathLike):
        return Path(value).read_bytes()
    if isinstance(value, dict | list):
        return json_line(nested(value))
    from ._frames import encode

    return encode(value)


def as_flags(options: Options, folder: str) -> list[str]:
    """Take a snapshot. Its documents are written to the folder."""
    flags = []
    for name, value in options.items():
        if name in DOCUMENTS:
            Path(folder, name).write_bytes(value)
            value = Path(folder, name)
        flags += [f"--{name}={text}" for text in _texts(name, value)]
    return flags


def _texts(name: str, value: Any) -> list[str]:
    if hasattr(value, "columns"):
        raise TypeError(f"{name} cannot be a data frame, as that would put patients in a temporary file: give a path")
    if isinstance(value, Mapping):
        return [
            f"{key}{':' if isinstance(inner, Mapping) else '='}{text}"
            for key, inner in value.items()
            for text in _texts(name, inner)
        ]
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [text for each in value for text in _texts(name, each)]
    text = "" if value is None else str(value)
    return ['"' + text.replace('"', '""') + '"' if name in LISTS and '"' in text else text]
