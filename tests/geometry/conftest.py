from tests.support.running import run  # noqa: F401
