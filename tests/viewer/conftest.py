import pytest

from tests.support.display import virtual_display
from tests.support.running import run  # noqa: F401


@pytest.fixture(scope="module")
def display():
    with virtual_display() as name:
        yield name
