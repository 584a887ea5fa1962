"""Output is written beside its target and renamed into place, so that nobody finds half a file."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from x3drt.core import urls
from x3drt.core.diagnostics import X3DError


def refuse_input(path: Path, inputs: Iterable[str]) -> None:
    """`inputs` are the URLs that were read."""
    if path.exists():
        for read in (urls.find_file(url) for url in inputs if urls.is_local(url)):
            if read.exists() and read.samefile(path):
                raise X3DError(f"will not write over {path}, which is an input; choose another place for the output")


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that becomes `path` if the block ends well. Makes missing folders."""
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            partial.unlink(missing_ok=True)  # a link there would lead elsewhere
            with partial.open("xb") as file:
                yield file
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise X3DError(f"cannot write {path}: {error.strerror or error}") from None
