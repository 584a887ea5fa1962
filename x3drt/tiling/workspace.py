"""The output folder. A result is made in a hidden folder inside it, and its top file is put in place last."""

import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from x3drt.core.diagnostics import X3DError

#: The folder of content files, beside the top file.
CONTENT = "tiles"
#: In the content folder. It names the top file, and shows that both may be replaced.
_MARK = ".x3drt"


class Workspace:
    def __init__(self, top_file: Path) -> None:
        self.top_file, self._output = top_file, top_file.parent
        self._work = self._output / ".x3drt-work"
        self._was_there = self._output.exists()
        self.draft = self._work / top_file.name
        self.content, self.scratch, self.journals = (self._work / name for name in (CONTENT, "scratch", "journals"))

    def open(self, inputs: Iterable[Path], fingerprint: str) -> bool:
        """Whether there is work to go on with, left by a job with the same fingerprint."""
        self._check(inputs)
        stamp = self._work / "job"
        if stamp.is_file() and stamp.read_bytes() == fingerprint.encode() and self.content.is_dir():
            return True
        shutil.rmtree(self._work, ignore_errors=True)
        for folder in self.content, self.scratch, self.journals:
            folder.mkdir(parents=True)
        (self.content / _MARK).write_text(self.top_file.name, "utf-8")
        stamp.write_bytes(fingerprint.encode())
        return False

    def publish(self) -> None:
        target = self._output / CONTENT
        if earlier := self._earlier_top_file():
            earlier.unlink(missing_ok=True)
            target.rename(self.scratch / "replaced")
        self.content.rename(target)
        self.draft.replace(self.top_file)
        shutil.rmtree(self._work)

    def discard(self) -> None:
        shutil.rmtree(self._work, ignore_errors=True)
        if not self._was_there:
            with suppress(OSError):
                self._output.rmdir()

    def _earlier_top_file(self) -> Path | None:
        mark = self._output / CONTENT / _MARK
        return self._output / Path(mark.read_text("utf-8")).name if mark.is_file() else None

    def _check(self, inputs: Iterable[Path]) -> None:
        earlier, target = self._earlier_top_file(), self._output / CONTENT
        replaced = [path.resolve() for path in (self.top_file, target, self._work, earlier) if path]
        for path in inputs:
            if any(map(path.resolve().is_relative_to, replaced)):
                raise X3DError(f"the output would replace the input {path}; choose another folder")
        for path, ours in (target, earlier is not None), (self.top_file, earlier == self.top_file):
            if path.exists() and not ours:
                raise X3DError(f"{path} exists and was not made by `x3drt tile`; move it or choose another folder")
