"""Ways to damage a file. Most keep enough of its structure to get past the first check."""

import json
import re
import struct

_NUMBER = re.compile(rb"-?\d+\.?\d*")
_WORD = re.compile(rb"""[A-Za-z_]\w*|[{}\[\]<>"'=/,:#]""")
_EDGES = [0, 1, -1, -2, 2, 3, 4, 7, 8, 255, 256, 65535, 65536, 2**31 - 1, 2**31, -(2**31), 2**32 - 1, 2**53, 2**64]
_ODD_TEXTS = [b"NaN", b"inf", b"1e39", b"-1e308", b"1e999", b"1e-320", b"0.5", b"0x7f", b"-", b".", b"", b"9" * 5000]
_ODD_VALUES = [*_EDGES, 0.5, 1e39, -1e308, 1e-320, None, True, "", "x", "\0", "\ud800", [], {}, [[]], [0], [None], [{}]]
#: For the binary formats that hold JSON: its length's offset and form, its own offset, and the total length's.
_CONTAINERS = {
    b"glTF": (12, "<I", 20, 8),
    b"b3dm": (12, "<I", 28, 8),
    b"pnts": (12, "<I", 28, 8),
    b"i3dm": (12, "<I", 32, 8),
    b"subt": (8, "<Q", 24, None),
}


def mutate(data, chance):
    structured = data[:1] in b"{[" or data[:4] in _CONTAINERS
    ways = [_json] * (6 * structured) + [_number, _number, _word, _word, _span, _byte, _integer]
    for _ in range(chance.choice((1, 1, 1, 2, 2, 4))):
        data = chance.choice(ways)(data, chance) if data else data
    return data


def _replace_match(pattern, data, chance, make):
    found = pattern.search(data, chance.randrange(len(data))) or pattern.search(data)
    return data[: found.start()] + make() + data[found.end() :] if found else data


def _number(data, chance):
    odd = chance.choice([chance.choice(_ODD_TEXTS), b"%d" % chance.choice(_EDGES), b"%d" % chance.randrange(12)])
    return _replace_match(_NUMBER, data, chance, lambda: odd)


def _word(data, chance):
    other = _WORD.search(data, chance.randrange(len(data)))
    return _replace_match(_WORD, data, chance, lambda: other[0] if other else b"")


def _span(data, chance):
    start, target = chance.randrange(len(data)), chance.randrange(len(data))
    end = start + chance.choice((1, 4, 16, 64, len(data)))
    return chance.choice((data[:start] + data[end:], data[:target] + data[start:end] + data[target:]))


def _byte(data, chance):
    at = chance.randrange(len(data))
    return data[:at] + bytes([chance.choice((0, 255, chance.randrange(12), chance.randrange(256)))]) + data[at + 1 :]


def _integer(data, chance):
    at = chance.randrange(min(len(data), chance.choice((48, len(data))))) & ~3
    value = chance.choice((chance.choice(_EDGES), 0x7FC00000, 0x7F800000, 0x7F7FFFFF))  # also NaN and large floats
    return data[:at] + struct.pack("<I", value % 2**32) + data[at + 4 :]


def _json(data, chance):
    """Changes one value, and mends the lengths around it."""
    try:
        if data[:4] not in _CONTAINERS:
            return _changed(data, chance)
        length_at, form, start, total_at = _CONTAINERS[data[:4]]
        (length,) = struct.unpack_from(form, data, length_at)
        if total_at and data[:4] != b"glTF" and chance.random() < 0.5:  # the batch table
            length_at, start = 20, start + length + struct.unpack_from("<I", data, 16)[0]
            (length,) = struct.unpack_from(form, data, length_at)
        text = _changed(data[start : start + length], chance)
        mended = bytearray(data[:start] + text + data[start + length :])
        struct.pack_into(form, mended, length_at, len(text))
        if total_at:
            struct.pack_into("<I", mended, total_at, len(mended))
        return bytes(mended)
    except (ValueError, IndexError, struct.error):
        return data


def _changed(text, chance):
    top = [json.loads(text)]
    places = [(top, 0)]
    for holder, key in places:  # grows as it goes
        value = holder[key]
        if isinstance(value, dict | list):
            places += [(value, key) for key in (value if isinstance(value, dict) else range(len(value)))]
    (holder, key), (other, other_key) = chance.choice(places), chance.choice(places)
    roll = chance.random()
    if roll < 0.15:
        del holder[key]
    elif roll < 0.3:
        holder[key] = json.loads(json.dumps(other[other_key]))
    elif roll < 0.65 and type(holder[key]) is int:
        holder[key] = chance.choice((holder[key] + 1, holder[key] - 1, chance.randrange(8), chance.choice(_EDGES)))
    else:
        holder[key] = chance.choice(_ODD_VALUES)
    text = json.dumps(top[0]).encode()
    return text + b" " * (-len(text) % 8)
