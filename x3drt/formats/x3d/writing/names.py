"""Names that are valid in an encoding, and unique."""

import re
from collections.abc import Callable, Iterator
from itertools import chain, count, filterfalse

_KEYWORDS = """AS COMPONENT DEF EXPORT EXTERNPROTO FALSE IMPORT IS META NULL PROFILE PROTO ROUTE TO TRUE UNIT USE
    eventIn eventOut exposedField field initializeOnly inputOnly inputOutput outputOnly"""
_CLASSIC_KEYWORDS = frozenset(_KEYWORDS.split())
_NOT_CLASSIC = re.compile(r"""[\x00-\x20"#',.:\[\\\]{}\x7f\ud800-\udfff]""")
# The commonest letters among those that every edition of XML allows in a name.
_NOT_XML = re.compile(
    "[^-.0-9A-Z_a-z\xc0-\xd6\xd8-\xf6\xf8-\u0131\u0134-\u013e\u0141-\u0148\u014a-\u017e\u0391-\u03a1\u03a3-\u03ce"
    "\u0401-\u040c\u040e-\u044f\u0451-\u045c\u05d0-\u05ea\u0621-\u063a\u0641-\u064a\u3041-\u3094\u30a1-\u30fa"
    "\u4e00-\u9fa5\uac00-\ud7a3]"
)


def classic_name(name: str) -> str:
    name = _NOT_CLASSIC.sub("_", name)
    return "_" + name if name[:1] in "+-0123456789" or name in _CLASSIC_KEYWORDS else name


def xml_name(name: str) -> str:
    name = _NOT_XML.sub("_", name)
    return "_" + name if name[:1] in "-.0123456789" else name


class Names:
    def __init__(self, make_valid: Callable[[str], str], taken: set[str]) -> None:
        self._make_valid, self._taken = make_valid, taken
        self._fresh: dict[str, Iterator[str]] = {}

    def claim(self, name: str) -> bool:
        """Whether the name can be kept as it is. If so, it is taken."""
        if name in self._taken or self._make_valid(name) != name:
            return False
        self._taken.add(name)
        return True

    def make(self, like: str) -> str:
        if like not in self._fresh:
            stem = self._make_valid(like)
            self._fresh[like] = filterfalse(self._taken.__contains__, chain([stem], (f"{stem}_{n}" for n in count(2))))
        name = next(self._fresh[like])
        self._taken.add(name)
        return name
