from tests.render.conftest import stage  # noqa: F401
