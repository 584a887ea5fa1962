import textwrap
from pathlib import Path

import pytest

import x3drt
from tests.support.running import run  # noqa: F401
from x3drt.components.registry import node_classes

NODES = Path(__file__).resolve().parents[2] / "nodes"


@pytest.fixture(autouse=True)
def _plug_ins_are_forgotten():
    before = dict(node_classes())
    yield
    node_classes().clear()
    node_classes().update(before)


@pytest.fixture
def nodes_folder():
    return NODES


@pytest.fixture
def plug_in(tmp_path):
    """Loads the text as mine.py, where it starts on line 3."""

    def load(text):
        path = tmp_path / "mine.py"
        path.write_text("import numpy as np\nfrom x3drt.plugin import *\n" + textwrap.dedent(text).lstrip("\n"))
        return x3drt.load_nodes(path)

    return load
