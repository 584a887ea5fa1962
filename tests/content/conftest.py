import pytest

import x3drt


@pytest.fixture
def load(tmp_path):
    """Writes the bytes to a file with no telling suffix, and loads that."""

    def run(data, name="content"):
        (tmp_path / name).write_bytes(data.encode() if isinstance(data, str) else data)
        return x3drt.load(tmp_path / name, diagnostics=x3drt.Diagnostics(None))

    return run
