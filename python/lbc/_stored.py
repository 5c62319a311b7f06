"""A model as the bytes of its files, which can be pickled, and which lbc opens on demand."""

import json
import os
import tempfile
import weakref
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ._client import Client
from ._options import Options, as_flags, merged
from ._process import flags_of, run

FILES = ("model.json", "adapter_config.json", "adapter_model.safetensors")


@dataclass(frozen=True, eq=False, repr=False)
class Stored:
    files: dict[str, bytes]
    # The flags, any site profile among them, with which tables are read for it.
    options: Options

    @staticmethod
    def read_files(folder: "str | os.PathLike[str]") -> dict[str, bytes]:
        return {name: path.read_bytes() for name in FILES if (path := Path(folder, name)).exists()}

    def card(self) -> dict[str, Any]:
        return json.loads(self.files["model.json"])

    def options_for(self, command: str) -> Options:
        return {name: value for name, value in self.options.items() if name in flags_of(command)}

    def write(self, folder: Path) -> str:
        folder.mkdir(mode=0o700)
        for name, content in self.files.items():
            (folder / name).touch(mode=0o600)
            (folder / name).write_bytes(content)
        return str(folder)

    def run(self, command: str, options: Options, table: bytes = b"") -> bytes:
        with tempfile.TemporaryDirectory(prefix="lbc-") as folder:
            flags = as_flags(merged(self.options_for(command), options), folder)
            return run([command, *flags, self.write(Path(folder, "model")), *(["-"] if table else [])], table)


class StoredClient(Client):
    def __init__(self, stored: Stored, options: Options) -> None:
        # A copy, so that a client that is kept open does not keep its model alive.
        self._stored = Stored(stored.files, {})
        super().__init__("model", **options)

    def _model_argument(self, folder: Path) -> str:
        return self._stored.write(folder / "model")


MOST_OPEN = 4
_open: weakref.WeakKeyDictionary[Stored, StoredClient] = weakref.WeakKeyDictionary()


def kept_open(stored: Stored) -> StoredClient:
    """The models that predicted last stay open for as long as they live. A search over hundreds leaves no crowd."""
    running = _open.pop(stored, None)
    client = _open[stored] = running or StoredClient(stored, stored.options_for("stream"))
    for earlier in _open.keyrefs()[:-MOST_OPEN]:
        if model := earlier():
            _open.pop(model, None)
    return client
