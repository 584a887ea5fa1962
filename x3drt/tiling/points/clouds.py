"""What the readers of point files give."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from x3drt.core import urls
from x3drt.core.diagnostics import Place
from x3drt.geometry.arrays import Array, Floats

#: The most points that a worker holds at a time.
BATCH = 2**19


class Points(NamedTuple):
    #: (3, n) float64, in the file's own coordinates.
    positions: Floats
    #: Arrays of red, green and blue, of up to 16 bits; or none.
    colors: list[Array]
    #: Those of `intensity` and `classification` that the file has.
    properties: dict[str, Array]


@dataclass(kw_only=True)
class Cloud:
    """A file of points. It is sent to the workers, which read its batches."""

    path: Path
    #: The arguments of `read` that cover the file.
    batches: list[tuple[int, int]]
    #: The low and the high corner, if the file states them. It may be wrong.
    bounds: Floats | None = None
    crs: str | None = None
    #: In metres, if the file states it apart from its CRS.
    height_unit: float | None = None
    ellipsoidal: bool = False

    @property
    def place(self) -> Place:
        return Place(urls.from_source(self.path))

    def read(self, start: int, count: int) -> Points:
        raise NotImplementedError

    def steps(self, bounds: Floats) -> Floats:
        """Along each axis, the least difference that the file can hold between coordinates within these corners."""
        raise NotImplementedError


def even_batches(count: int) -> list[tuple[int, int]]:
    return [(start, min(BATCH, count - start)) for start in range(0, count, BATCH)]
