import pytest

import x3drt
from tests.support.pictures import Stage


@pytest.fixture
def stage(tmp_path):
    """Opens a scene from the XML of its root nodes."""
    opened = []

    def open_scene(body, version="4.0", **options):
        path = tmp_path / f"scene{len(opened)}.x3d"
        path.write_text(f'<X3D profile="Full" version="{version}"><Scene>{body}</Scene></X3D>')
        opened.append(Stage(x3drt.load(path, diagnostics=x3drt.Diagnostics(None)), **options))
        return opened[-1]

    yield open_scene
    for one in opened:
        one.close()
