"""The XML encoding.

Expat rather than lxml: it builds no tree, knows every element's line, and has no limit on depth. It fetches no DTD
and no external entity, and refuses entities that expand out of proportion.
"""

from xml.parsers import expat

from x3drt.core.scene import Scene
from x3drt.formats.source import Source
from x3drt.formats.x3d.builder import Builder
from x3drt.formats.x3d.elements import ElementReader
from x3drt.formats.x3d.text import LongLists, utf8
from x3drt.formats.x3d.values import Parsers


def read_xml(source: Source) -> Scene:
    long_lists = LongLists(utf8(source), b'""', b"''")
    builder = Builder(source, "XML", Parsers(long_lists))
    elements = ElementReader(builder, long_lists.restore)
    data = long_lists.rest.lstrip()  # which XML forbids before its declaration
    skipped = long_lists.rest.count(b"\n", 0, len(long_lists.rest) - len(data))
    parser, begin = expat.ParserCreate("utf-8"), elements.start

    def start(tag: str, attributes: dict[str, str]) -> None:
        begin(tag, attributes, parser.CurrentLineNumber + skipped)
        if elements.source_text is not None:  # other text is only indentation, and not worth a call
            parser.CharacterDataHandler = text

    def text(part: str) -> None:
        if elements.source_text is not None:
            elements.source_text.append(part)

    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = start, elements.end
    with builder.building():
        try:
            parser.Parse(data, True)
        except expat.ExpatError as error:
            raise source.error(f"bad XML: {expat.ErrorString(error.code)}", error.lineno + skipped) from None
        finally:
            parser.StartElementHandler = parser.CharacterDataHandler = None  # they hold the parser, and its buffer
    return builder.scene
