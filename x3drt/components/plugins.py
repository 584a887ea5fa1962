"""Running plug-in files. Only the user's own calls and installed packages lead here; nothing in a scene does."""

import importlib
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from types import ModuleType

from x3drt.core import urls
from x3drt.core.diagnostics import Place, X3DError

ENTRY_POINT_GROUP = "x3drt.nodes"

_roots: set[str] = set()  # the names of the plug-ins' top modules
_imported: dict[Path, tuple[bytes, ModuleType]] = {}
_numbers = count()


def modules_at(path: Path) -> Iterator[ModuleType]:
    """Imports a file, or the Python files of a folder and of the folders in it, but for tests and private ones."""
    if not path.exists():
        raise X3DError("no such plug-in file or folder", Place(urls.from_source(path)))
    found = [path] if path.is_file() else sorted([*path.glob("*.py"), *path.glob("[!._]*/*.py")])
    for file in found:
        if file == path or not file.name.startswith(("_", ".", "test_", "conftest")):
            with _blamed(Place(file.resolve().as_uri()), "the plug-in"):
                module = _import_file(file.resolve())
            yield module


def installed_modules() -> Iterator[ModuleType]:
    """The modules that installed packages name as entry points."""
    if not _any_entry_point():
        return
    from importlib.metadata import entry_points

    for entry in entry_points(group=ENTRY_POINT_GROUP):
        with _blamed(Place(), f"the installed plug-in {entry.name}"):
            _roots.add(entry.module.partition(".")[0])
            module = importlib.import_module(entry.module)
        yield module


def plugin_fault(error: BaseException) -> X3DError | None:
    """The error with the plug-in's file and line, if it came through a plug-in's code."""
    places = [
        (frame.f_code.co_filename, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if str(frame.f_globals.get("__name__")).partition(".")[0] in _roots
    ]
    cause = str(error)
    if isinstance(error, SyntaxError) and Path(error.filename or "").is_file():
        places, cause = [(str(error.filename), error.lineno or 0)], error.msg
    if not places:
        return None
    file, line = places[-1]
    return X3DError(f"{type(error).__name__} in a plug-in: {cause}", Place(urls.from_source(file), line))


def _import_file(file: Path) -> ModuleType:
    """Runs the file, unless it has run and is unchanged. It can import its neighbours: `from . import _shapes`."""
    if file.suffix.lower() != ".py":
        raise ValueError("it must be a .py file")
    source = file.read_bytes()
    if file not in _imported or _imported[file][0] != source:
        name = f"x3drt_plugin_{next(_numbers)}"
        module = sys.modules[name] = ModuleType(name)
        vars(module).update(__file__=str(file), __path__=[str(file.parent)], __package__=name)
        _roots.add(name)
        exec(compile(source, file, "exec"), vars(module))
        _imported[file] = source, module
    return _imported[file][1]


@contextmanager
def _blamed(place: Place, subject: str) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        raise plugin_fault(error) or X3DError(f"{subject} cannot be loaded: {error}", place) from error


def _any_entry_point() -> bool:
    """Takes a twentieth of the time of asking importlib.metadata, and nearly always says no."""
    for folder in sys.path:
        for listing in Path(folder).glob("*-info/entry_points.txt"):
            with suppress(OSError):
                if ENTRY_POINT_GROUP.encode() in listing.read_bytes():
                    return True
    return False
