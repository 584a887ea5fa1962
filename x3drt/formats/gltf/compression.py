"""Draco and meshopt. Each library is imported when a file first needs it."""

from collections.abc import Mapping
from typing import Any, cast

import numpy as np

from x3drt.core.field_types import frozen
from x3drt.formats.gltf import schema
from x3drt.geometry.arrays import Array


def decode_draco(data: memoryview, ids: Mapping[str, int]) -> tuple[dict[str, Array], Array | None]:
    """The attributes with these unique ids, each (count, width); and for a mesh its indices."""
    import DracoPy

    try:
        decoded = DracoPy.decode(bytes(data))
    except (DracoPy.FileTypeException, ValueError, TypeError, RuntimeError, MemoryError):
        raise ValueError("its Draco data cannot be decoded") from None
    found = {attribute["unique_id"]: attribute["data"] for attribute in decoded.attributes}
    if lacking := [name for name, unique_id in ids.items() if found.get(unique_id) is None]:
        raise ValueError(f"its Draco data has no {lacking[0]}")
    arrays = {name: frozen(np.ascontiguousarray(found[unique_id])) for name, unique_id in ids.items()}
    return arrays, np.asarray(decoded.faces, np.uint32) if isinstance(decoded, DracoPy.DracoMesh) else None


def decode_meshopt(data: memoryview, packed: schema.Meshopt) -> memoryview:
    import meshopt

    mode, used_filter = cast(Any, packed.mode), cast(Any, packed.filter)
    rows = meshopt.decode_gltf_buffer(bytes(data), packed.count, packed.byteStride, mode, used_filter)
    return memoryview(rows.tobytes())
