"""Predicts raw patients through one long-lived `lbc stream`."""

import collections
import contextlib
import itertools
import json
import os
import tempfile
import threading
import weakref
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from ._cells import json_line, nested
from ._options import as_flags, snapshot
from ._process import Error, Process, notify

if TYPE_CHECKING:
    import pandas as pd

Answer = dict[str, Any]
# How many requests lbc reads while its replies wait. With more under way, both pipes could fill.
MOST_AHEAD = 256


class Client:
    """A model on a server, or in a folder. Patients are prepared on this machine, and only their levels are sent.

    model is the model's name on the server or, without one, its folder. The token defaults to LBC_TOKEN.
    site is the path of a site profile, and options are the other flags of `lbc stream`.
    A client may be shared by threads.
    """

    def __init__(
        self, model: "str | os.PathLike[str]", server: str | None = None, *, token: str | None = None, **options: Any
    ) -> None:
        self._model, self._token = os.fspath(model) if server else os.path.abspath(model), token
        self._options = snapshot({"server": server, **options})
        self._turn = threading.RLock()
        _clients.add(self)
        self._start()

    def predict(self, patient: Mapping[str, Any]) -> Answer:
        """Return `prediction`, each `p_CLASS` and `warnings` for one patient, given by column."""
        return self._receive(self._send_patients([_line(patient)])[0])["answer"]

    def stream(
        self, patients: Iterable[Mapping[str, Any]], *, ahead: int = 64, return_errors: bool = False
    ) -> Iterator[Answer | Error]:
        """Yield predict's answers in order, with up to `ahead` patients under way.

        With return_errors, a patient whom lbc refuses yields the Error, and the stream goes on. If taking
        the next patient fails, those who were taken are answered first.
        """
        if hasattr(patients, "columns"):
            raise TypeError("give a data frame to predict_frame, or stream its to_dict('records')")
        slots: collections.deque[list[bytes]] = collections.deque()

        def next_answer() -> Answer | Error:
            slot = slots.popleft()
            try:
                return self._receive(slot)["answer"]
            except Error as error:
                if return_errors and slot and not json.loads(slot[0]).get("retry"):
                    return error
                raise

        # lbc is far quicker with patients who arrive together.
        remaining, step = iter(patients), max(1, min(ahead, MOST_AHEAD) // 2)
        failure, is_over = None, False
        while not is_over:
            taken = []
            try:
                for patient in itertools.islice(remaining, step):
                    taken.append(_line(patient))
            except Exception as error:  # noqa: BLE001 (it is raised below)
                failure = error
            slots += self._send_patients(taken)
            is_over = len(taken) < step
            while slots and (is_over or len(slots) + step > ahead):
                yield next_answer()
        if failure:
            raise failure

    def predict_frame(self, frame: "pd.DataFrame") -> "pd.DataFrame":
        """Predict a cohort as `lbc predict` does, with its checks of units and codes. The index is kept."""
        import pandas as pd

        answer = self._answer_frame(frame)
        return pd.DataFrame(answer, index=frame.index)

    def close(self) -> None:
        """End the lbc process. Another call would start a new one."""
        self._process.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _answer_frame(self, frame: "pd.DataFrame") -> dict[str, list[Any]]:
        from ._frames import encode

        table = encode(frame, self._options.get("id"))
        reply = self._receive(self._send([b"%d\n" % len(table) + table])[0])
        if (rows := len(reply["answer"]["warnings"])) != len(frame):
            raise Error(f"lbc made {rows} patients of the frame's {len(frame)} rows: give it one row per prediction")
        return {name: reply["answer"][name] for name in reply["fields"]}

    def _model_argument(self, folder: Path) -> str:
        return self._model

    def _start(self) -> None:
        # lbc has read its files once it greets.
        with tempfile.TemporaryDirectory(prefix="lbc-") as folder:
            arguments = ["stream", *as_flags(self._options, folder), "--", self._model_argument(Path(folder))]
            self._process = Process(arguments, self._token, outlasts_ctrl_c=True)
            slot: list[bytes] = []
            self._waiting = collections.deque([slot])
            greeting = self._receive(slot)
        self.columns: list[str] = greeting["columns"]
        self.classes: list[str] = greeting["target"]["classes"]

    def _send_patients(self, lines: list[bytes | Error]) -> list[list[bytes]]:
        """A patient who cannot be written down is refused in turn, as lbc would."""
        sent = iter(self._send([line for line in lines if isinstance(line, bytes)]))
        return [next(sent) if isinstance(line, bytes) else [json_line({"error": str(line)})] for line in lines]

    def _send(self, requests: list[bytes]) -> list[list[bytes]]:
        """Return the slots that the replies will be put in, whoever reads them."""
        with self._turn:
            if not self._process.usable():
                self._start()
            while len(self._waiting) + len(requests) > MOST_AHEAD:
                self._read()
            slots: list[list[bytes]] = [[] for _ in requests]
            # If lbc has stopped reading, then reading a reply will tell why.
            with self._in_step(), contextlib.suppress(OSError):
                self._waiting += slots
                self._process.input.write(b"".join(requests))
                self._process.input.flush()
            return slots

    def _receive(self, slot: list[bytes]) -> dict[str, Any]:
        with self._turn:
            while not slot:
                if not any(waiting is slot for waiting in self._waiting):
                    raise Error("lbc was ended before it answered")
                self._read()
        reply = json.loads(slot[0])
        notify(reply.get("notices", ()))
        if "error" in reply:
            raise Error(reply["error"])
        return reply

    def _read(self) -> None:
        with self._in_step():
            line = self._process.output.readline()
            if not line.endswith(b"\n"):
                self._process.finish()
                raise Error("lbc ended before it answered")
            self._waiting.popleft().append(line)

    @contextlib.contextmanager
    def _in_step(self) -> Iterator[None]:
        """After half a request or reply, as Ctrl-C can leave, a patient could get another's answer."""
        try:
            yield
        except BaseException:
            self._waiting.clear()
            self.close()
            raise


def _line(patient: Mapping[str, Any]) -> bytes | Error:
    cells = {}
    for name, value in dict(patient).items():
        try:
            cells[str(name)] = nested(value)
        except TypeError as error:
            return Error(f"column {name!r}: {error}")
    return json_line(cells)


_clients: weakref.WeakSet[Client] = weakref.WeakSet()


def _renew_turns() -> None:
    """A fork copies a lock, but not the thread that holds it."""
    for client in _clients:
        client._turn = threading.RLock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_renew_turns)
