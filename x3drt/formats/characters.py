"""From a file's bytes to UTF-8. No code page is guessed, since the same bytes are text in many."""

import re

from x3drt.core.diagnostics import Place, Severity
from x3drt.formats.source import Source

_UNDECODED = r"[\udc80-\udcff]"


def as_utf8(source: Source, encoding: str, comments: str = "") -> bytes:
    """Bytes that are no text become U+FFFD. Unless all are in comments, a part of the scene is then missing.

    The first group of the pattern `comments` is a comment. Its other matches are text in which none can start.
    """
    try:
        text = source.data.decode(encoding, "surrogateescape")
    except UnicodeError:
        raise source.error(f"not a format that x3drt reads, or {encoding} text that is damaged") from None
    except (LookupError, ValueError):
        raise source.error(f"the character encoding {encoding} is not known", 1) from None
    try:
        return text.encode()
    except UnicodeEncodeError as error:
        lost = re.search(_UNDECODED, re.sub(comments, _blank_comment, text, flags=re.DOTALL) if comments else text)
        at = lost.start() if lost else error.start
    place = Place(source.url, len(re.findall("\r\n?|\n", text[:at])) + 1)
    cause = f"is not {encoding.removesuffix('-sig')}, as when a file is saved as Windows-1252"
    if lost:
        message = f"text that {cause}, cannot be read; save the file as UTF-8"
        source.diagnostics.report(Severity.MISSING, message, place)
    else:
        source.diagnostics.warn(f"a comment {cause}", place)
    return re.sub(r"[\ud800-\udfff]", "\ufffd", text).encode()


def _blank_comment(match: re.Match[str]) -> str:
    return " " * len(match[0]) if match[1] else match[0]
