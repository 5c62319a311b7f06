"""Runs the lbc program, and turns what it says into exceptions, warnings and log records."""

import contextlib
import functools
import logging
import os
import re
import subprocess
import sys
import threading
import warnings
import weakref
from collections.abc import Iterable
from pathlib import Path
from typing import IO

PACKAGE = os.path.dirname(__file__) + os.sep
PROGRAM = str(Path(PACKAGE, "bin", "lbc.exe" if os.name == "nt" else "lbc"))
log = logging.getLogger("lbc")


class Error(ValueError):
    """lbc refused or failed. The message is its own."""


class Notice(UserWarning):
    """lbc left something out, assumed something, or doubts a result."""


def notify(notices: Iterable[str]) -> None:
    for notice in notices:
        # The warning belongs to the first line outside this package.
        level, frame = 1, sys._getframe()
        while frame.f_back and frame.f_code.co_filename.startswith(PACKAGE):
            level, frame = level + 1, frame.f_back
        warnings.warn(notice, Notice, stacklevel=level)


class Process:
    """A running lbc. It ends with this object, at the latest."""

    def __init__(self, arguments: list[str], token: str | None = None, outlasts_ctrl_c: bool = False) -> None:
        environment = None if token is None else {**os.environ, "LBC_TOKEN": token}
        pipe = subprocess.PIPE
        self._child = subprocess.Popen(
            [PROGRAM, *arguments],
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            env=environment,
            start_new_session=outlasts_ctrl_c,
        )
        assert self._child.stdin and self._child.stdout
        self.input, self.output, self._parent = self._child.stdin, self._child.stdout, os.getpid()
        self._notices: list[str] = []
        self._error: list[str] = []
        self._listener = threading.Thread(
            target=_listen, args=(self._child.stderr, self._notices, self._error), daemon=True
        )
        self._listener.start()
        self.close = weakref.finalize(self, _end, self._child, self._parent)

    def usable(self) -> bool:
        """A forked copy of Python must not share its parent's pipes."""
        return self._parent == os.getpid() and self._child.poll() is None

    def finish(self) -> None:
        """Wait for the end, and pass on the notices and any error."""
        status = self._child.wait()
        self._listener.join()
        notify(self._notices)
        if status:
            raise Error("\n".join(self._error).removeprefix("lbc: ") or f"lbc ended with status {status}")


def _listen(messages: IO[bytes], notices: list[str], error: list[str]) -> None:
    with messages:
        for data in messages:
            line = data.decode(errors="replace").rstrip()
            if error or line.startswith(("lbc: ", "panic: ", "fatal error: ")):
                error.append(line)
            elif line.startswith(("Note: ", "Caution: ")):
                notices.append(line.partition(": ")[2])
            else:
                log.info("%s", line)


def _end(child: "subprocess.Popen[bytes]", parent: int) -> None:
    if parent != os.getpid():
        return
    child.kill()
    child.wait()
    for pipe in filter(None, (child.stdin, child.stdout)):
        with contextlib.suppress(OSError):
            pipe.close()


def run(arguments: list[str], table: bytes = b"") -> bytes:
    """Run a command on a table, which passes through a pipe and never touches the disk."""
    process = Process(arguments)
    try:
        # A command that has stopped reading is about to say why.
        with contextlib.suppress(OSError), process.input:
            process.input.write(table)
        output = process.output.read()
        process.finish()
        return output
    finally:
        process.close()


@functools.cache
def flags_of(command: str) -> frozenset[str]:
    """Return the names of a command's flags, so that none has to be listed here."""
    return frozenset(
        re.findall(r"^ +--([\w-]+)", run([command, "--help"]).decode().partition("\nFlags:")[2], re.MULTILINE)
    )


def become_lbc() -> None:
    """The `lbc` command of an installed wheel."""
    if os.name == "nt":
        sys.exit(subprocess.call([PROGRAM, *sys.argv[1:]]))
    os.execv(PROGRAM, ["lbc", *sys.argv[1:]])
