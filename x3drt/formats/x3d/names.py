"""Names that are valid in an encoding, and unique."""

import re
from collections.abc import Callable

_KEYWORDS = """AS COMPONENT DEF EXPORT EXTERNPROTO FALSE IMPORT IS META NULL PROFILE PROTO ROUTE TO TRUE UNIT USE
    eventIn eventOut exposedField field initializeOnly inputOnly inputOutput outputOnly"""
_CLASSIC_KEYWORDS = frozenset(_KEYWORDS.split())
_NOT_CLASSIC = re.compile(r"""[\x00-\x20"#',.:\[\\\]{}\x7f\ud800-\udfff]""")
_NOT_PLAIN = re.compile(r"[^-.0-9A-Z_a-z]")


def classic_name(name: str) -> str:
    name = _NOT_CLASSIC.sub("_", name)
    return "_" + name if name[:1] in "+-0123456789" or name in _CLASSIC_KEYWORDS else name


def xml_name(name: str) -> str:
    name = _NOT_PLAIN.sub(lambda odd: odd[0] if _is_letter(odd[0]) else "_", name)
    return "_" + name if name[:1] in "-.0123456789" else name


def _is_letter(character: str) -> bool:
    """Those that every edition of XML allows in a name."""
    return character.isalpha() and any(low <= character <= high for low, high in _LETTERS)


_LETTERS = (
    "ÀÖ",
    "Øö",
    "øı",
    "Ĵľ",
    "Łň",
    "Ŋž",
    "ΑΡ",
    "Σώ",
    "ЁЌ",
    "Ўя",
    "ёќ",
    "את",
    "ءغ",
    "في",
    "ぁゔ",
    "ァヺ",
    "一龥",
    "가힣",
)


class Names:
    def __init__(self, make_valid: Callable[[str], str], taken: set[str]) -> None:
        self._make_valid, self._taken = make_valid, taken
        self._counts: dict[str, int] = {}

    def claim(self, name: str) -> bool:
        """Whether the name can be kept as it is. If so, it is taken."""
        if name in self._taken or self._make_valid(name) != name:
            return False
        self._taken.add(name)
        return True

    def make(self, like: str) -> str:
        name = stem = self._make_valid(like)
        while name in self._taken:
            self._counts[stem] = self._counts.get(stem, 1) + 1
            name = f"{stem}_{self._counts[stem]}"
        self._taken.add(name)
        return name
