"""The tokens of Classic X3D, VRML97 and VRML 1.0.

A run of numbers is one token, and so is a list of numbers with its brackets: neither is taken apart here.
"""

import re
from collections.abc import Iterator
from itertools import chain

from x3drt.core.diagnostics import Place, X3DError
from x3drt.formats.source import Source
from x3drt.formats.x3d.text import WINDOWS_NAN, LongLists, unix_lines, utf8

_LINE_COMMENT = r"#[^\n]*+"
_ANY_COMMENT = rf"#/\*.*?\*/#|{_LINE_COMMENT}"
_STRING = r'"(?:[^"\\]++|\\.)*+"'
#: The closing quote is optional, or a string that never ends would be scanned again from each quote in it.
_STRING_OR_COMMENT = rf"{_STRING}?|(#[^\r\n]*+)"
_ONE_LINE_STRING = r'"(?:[^"\\\n]++|\\[^\n])*+"'
_WORD = r'[^\x00-\x20,\[\]{}"#]'
_NUMBER = rf"[-+.0-9]{_WORD}*+"

NUMBER_STARTS = frozenset("-+.0123456789")


def _patterns(comment: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """For a token, and for a stretch of about a line, which no token crosses.

    Finding tokens a stretch at a time is quick, needs little memory, and tells their line.
    """
    gap = rf"(?:[\x00-\x20,]++|{comment})"
    numbers = rf"{_NUMBER}(?:{gap}++{_NUMBER})*+"
    number_list = rf'\[{gap}*+[-+.0-9](?:[^\]"{{#]++|{comment})*+\]'
    token = rf"[\x00-\x20,]*+(?:(?=#){gap}++)?+({numbers}|{_WORD}++|[]{{}}]|{number_list}|{_STRING}|.|\Z)"
    stretch = rf'(?:[^\n"#\]]++|{_ONE_LINE_STRING}|{gap}++(?=[-+.0-9\]]))*+(?:\]|{_STRING}|")?{gap}*+'
    return re.compile(token, re.DOTALL), re.compile(stretch, re.DOTALL)


class Tokens:
    def __init__(self, source: Source) -> None:
        self.long_lists = LongLists(unix_lines(utf8(source, _STRING_OR_COMMENT)), b"[]")
        self._url = source.url
        text = self.long_lists.rest.decode()
        if "1.#" in text:  # or the rest of that line would be a comment
            text = re.sub(rf"(?s){_STRING_OR_COMMENT}|({WINDOWS_NAN})", lambda it: "+nan" if it[2] else it[0], text)
        self.first_line = text[:200].lstrip().partition("\n")[0]
        #: The line of the last token taken.
        self.line = 1
        #: The tokens. It never ends: after the last one comes "", again and again.
        self.stream: Iterator[str] = chain(filter(None, chain.from_iterable(self._stretches(text))), iter(str, None))
        self.take = self.stream.__next__

    def expect(self, wanted: str) -> None:
        if (token := self.take()) != wanted:
            raise self.unexpected(token, wanted)

    def word(self, what: str = "a name") -> str:
        token = self.take()
        if not token or token[0] in '[]{}"':
            raise self.unexpected(token, what)
        return token

    def rest_of_list(self) -> list[str]:
        """The values up to the closing bracket."""
        items = []
        while (token := self.take()) != "]":
            if token in ("", "[", "{", "}", '"'):
                raise self.unexpected(token, "a value or ]")
            items.append(token)
        return items

    def unexpected(self, token: str, wanted: str) -> X3DError:
        found = {"": "the end of the file", '"': "a string that never ends"}.get(token, repr(token[:30]))
        return X3DError(f"expected {wanted}, but found {found}", Place(self._url, self.line))

    def _stretches(self, text: str) -> Iterator[list[str]]:
        token, stretches = _patterns(_ANY_COMMENT if "*/#" in text else _LINE_COMMENT)
        line, find = 1, token.findall
        for match in stretches.finditer(text):
            if stretch := match[0]:
                self.line = line
                line += stretch.count("\n")
                yield find(stretch)


def without_comments(token: str) -> str:
    return re.sub(_ANY_COMMENT if "*/#" in token else _LINE_COMMENT, " ", token, flags=re.DOTALL)


def is_string(token: str) -> bool:
    return len(token) > 1 and token[0] == '"'
