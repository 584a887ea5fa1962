"""How tile files are laid out: a header, a feature table, a batch table and a body."""

import struct
from collections.abc import Iterator
from typing import NamedTuple

from x3drt.formats.gltf.container import MAGIC, bare_json

MAGICS = (b"b3dm", b"i3dm", b"pnts", b"cmpt")
_HEADER = struct.Struct("<4s6I")
_COMPOSITE_HEADER = struct.Struct("<4s3I")
#: A length this large is really the start of JSON or of a GLB, read past the end of an older, shorter header.
_ABSURD_LENGTH = 0x2200_0000


class TileParts(NamedTuple):
    magic: bytes
    feature_json: bytes
    feature_binary: memoryview
    batch_json: memoryview
    batch_binary: memoryview
    #: A glTF, or an i3dm's URI for one.
    body: memoryview

    @property
    def model_uri(self) -> str | None:
        """Where an i3dm's glTF is, if it is not the body."""
        if self.magic != b"i3dm" or self.body[:4] == MAGIC:
            return None
        return bare_json(self.body).decode().strip()


def tiles_in(data: memoryview) -> Iterator[TileParts]:
    """The tile; or those in a composite, however deeply it nests. A GLB in a composite comes as a bare body."""
    waiting = [data]
    while waiting:
        data = waiting.pop()
        if bytes(data[:4]) == b"cmpt":
            waiting += reversed(list(_members(data)))
        elif data[:4] == MAGIC:
            yield TileParts(MAGIC, b"", data[:0], data[:0], data[:0], data)
        else:
            yield _split(data)


def _members(composite: memoryview) -> Iterator[memoryview]:
    at = _COMPOSITE_HEADER.size
    for _ in range(_COMPOSITE_HEADER.unpack_from(composite)[3]):
        length = _COMPOSITE_HEADER.unpack_from(composite, at)[2]
        if not _COMPOSITE_HEADER.size <= length <= len(composite) - at:
            raise ValueError("a tile does not fit in its composite")
        yield composite[at : at + length]
        at += length


def _split(data: memoryview) -> TileParts:
    magic, version, _, *lengths = _HEADER.unpack_from(data)
    if magic not in MAGICS or version != 1:
        raise ValueError(f"{magic.decode('ascii', 'replace')!r} of version {version} is no kind of tile that is read")
    at, batch_length = _HEADER.size + 4 * (magic == b"i3dm"), None
    if magic == b"b3dm" and lengths[2] >= _ABSURD_LENGTH:
        at, batch_length, lengths = 20, lengths[0], [0, 0, lengths[1], 0]
    elif magic == b"b3dm" and lengths[3] >= _ABSURD_LENGTH:
        at, batch_length, lengths = 24, lengths[2], [0, 0, lengths[0], lengths[1]]
    sections = []
    for length in lengths:
        sections.append(data[at : at + length])
        at += length
    if at > len(data):
        raise ValueError("it is cut short")
    feature_json = bare_json(sections[0]) if batch_length is None else b'{"BATCH_LENGTH":%d}' % batch_length
    return TileParts(magic, feature_json, sections[1], sections[2], sections[3], data[at:])
