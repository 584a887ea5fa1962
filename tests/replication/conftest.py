from contextlib import ExitStack

import pytest

import x3drt
from tests.support.quadtree import x3d
from tests.support.sharing import Room
from tests.support.tilesets import quiet


@pytest.fixture
def room_of(tmp_path):
    """Shares X3D text, from the folder `shared` in the test's own."""
    folder = tmp_path / "shared"
    folder.mkdir()
    with ExitStack() as stack:

        def make(body, **options):
            (folder / "scene.x3d").write_text(x3d(body), "utf-8")
            return stack.enter_context(Room(x3drt.load(folder / "scene.x3d", diagnostics=quiet()), **options))

        yield make
