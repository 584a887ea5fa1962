"""Running plug-in files. Only the user's own calls and installed packages lead here; nothing in a scene does."""

import importlib.util
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import ModuleType

from x3drt.core import urls
from x3drt.core.diagnostics import Place, X3DError

ENTRY_POINT_GROUP = "x3drt.nodes"

_modules: dict[str, ModuleType | None] = {}  # by file


def modules_at(path: Path) -> Iterator[ModuleType]:
    """Imports a file, or the Python files of a folder and of the folders in it, but for tests and private ones."""
    if not path.exists():
        raise X3DError("no such plug-in file or folder", Place(urls.from_source(path)))
    found = [path] if path.is_file() else sorted([*path.glob("*.py"), *path.glob("[!._]*/*.py")])
    for file in found:
        if file == path or not file.name.startswith(("_", ".", "test_", "conftest")):
            yield _modules.get(str(file.resolve())) or _import_file(file.resolve())


def installed_modules() -> Iterator[ModuleType]:
    """The modules that installed packages name as entry points."""
    if not _any_entry_point():
        return
    from importlib.metadata import entry_points

    for entry in entry_points(group=ENTRY_POINT_GROUP):
        with _blamed(Place(), f"the plug-in {entry.name}"):
            specification = importlib.util.find_spec(entry.module)
        origin = (specification and specification.origin) or entry.module
        _modules[origin] = None
        with _blamed(Place(), f"the plug-in {entry.name}"):
            module = _modules[origin] = importlib.import_module(entry.module)
        yield module


def plugin_fault(error: BaseException) -> X3DError | None:
    """The error with the plug-in's file and line, if it came through a plug-in's code."""
    places = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    if isinstance(error, SyntaxError):
        places.append((error.filename or "", error.lineno or 0))
    for file, line in places[::-1]:
        if file in _modules:
            cause = error.msg if isinstance(error, SyntaxError) else error
            return X3DError(f"{type(error).__name__} in a plug-in: {cause}", Place(urls.from_source(file), line))
    return None


def _import_file(file: Path) -> ModuleType:
    name = f"x3drt_plugin_{len(_modules)}_{file.stem}"
    specification = importlib.util.spec_from_file_location(name, file)
    if specification is None or specification.loader is None:
        raise X3DError("a plug-in must be a .py file", Place(file.as_uri()))
    module = sys.modules[name] = importlib.util.module_from_spec(specification)
    _modules[str(file)] = None
    with _blamed(Place(file.as_uri()), "the plug-in"):
        specification.loader.exec_module(module)
    _modules[str(file)] = module
    return module


@contextmanager
def _blamed(place: Place, subject: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise plugin_fault(error) or X3DError(f"{subject} cannot be loaded: {error}", place) from error


def _any_entry_point() -> bool:
    """Takes a twentieth of the time of asking importlib.metadata, and nearly always says no."""
    for folder in sys.path:
        for listing in Path(folder).glob("*-info/entry_points.txt"):
            with suppress(OSError):
                if ENTRY_POINT_GROUP.encode() in listing.read_bytes():
                    return True
    return False
