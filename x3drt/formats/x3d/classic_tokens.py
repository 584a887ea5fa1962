"""The tokens of Classic X3D, VRML97 and VRML 1.0.

A run of numbers is one token, and so is a list of numbers with its brackets: neither is taken apart here.
"""

import re
from collections.abc import Iterator
from itertools import chain

from x3drt.formats.source import Source
from x3drt.formats.x3d.text import LongLists, unix_lines, utf8

_COMMENT = r"#/\*.*?\*/#|#[^\n]*+"
_GAP = rf"(?:[\x00-\x20,]++|{_COMMENT})"
_STRING = r'"(?:[^"\\]++|\\.)*+"'
_WORD = r'[^\x00-\x20,\[\]{}"#]'
_NUMBER = rf"[-+.0-9]{_WORD}*+"
_LIST = rf'\[{_GAP}*+[-+.0-9](?:[^\]"{{#]++|{_COMMENT})*+\]'
_TOKEN = re.compile(rf"{_GAP}*+({_NUMBER}(?:{_GAP}++{_NUMBER})*+|{_WORD}++|{_LIST}|{_STRING}|.|\Z)", re.DOTALL)
# Tokens are found a stretch at a time, which is quick and tells their line. No token crosses the end of a stretch.
_STRETCH = re.compile(rf'(?:[^\n"#\]]++|{_STRING}|"|{_GAP}++(?=[-+.0-9\]]))*+\]?{_GAP}*+', re.DOTALL)
_COMMENTS = re.compile(_COMMENT, re.DOTALL)

NUMBER_STARTS = frozenset("-+.0123456789")


class Tokens:
    def __init__(self, source: Source) -> None:
        self.long_lists = LongLists(unix_lines(utf8(source)), b"[]")
        self._source = source
        self._text = self.long_lists.rest.decode()
        self.first_line = self._text[:200].lstrip().partition("\n")[0]
        #: The line of the last token taken.
        self.line = 1
        #: The tokens. It never ends: after the last one comes "", again and again.
        self.stream: Iterator[str] = chain(filter(None, chain.from_iterable(self._stretches())), iter(str, None))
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

    def unexpected(self, token: str, wanted: str) -> Exception:
        found = {"": "the end of the file", '"': "a string that never ends"}.get(token, repr(token[:30]))
        return self._source.error(f"expected {wanted}, but found {found}", self.line)

    def _stretches(self) -> Iterator[list[str]]:
        line, find = 1, _TOKEN.findall
        for match in _STRETCH.finditer(self._text):
            if stretch := match[0]:
                self.line = line
                line += stretch.count("\n")
                yield find(stretch)


def without_comments(token: str) -> str:
    return _COMMENTS.sub(" ", token)


def is_string(token: str) -> bool:
    return len(token) > 1 and token[0] == '"'
