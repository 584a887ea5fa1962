"""What readers need from the outside world."""

from typing import NamedTuple, Protocol

from x3drt.core.diagnostics import X3DError


class Unavailable(X3DError):
    """A failure that may pass, such as a server that is away or busy."""

    #: Seconds that the server has asked us to wait.
    pause = 0.0


class Download(NamedTuple):
    #: After any redirects: the base for the references inside.
    url: str
    #: As stored or served; a gzip file is still compressed.
    data: bytes


class Fetcher(Protocol):
    def fetch(self, url: str, referrer: str = "") -> Download:
        """The bytes at an absolute URL, or an X3DError. `referrer` is the file that asks. Any thread may call this."""
