"""Which items are hidden behind others.

The items that cover the most pixels for their triangles are drawn into the depth buffer, at the picture's own samples.
An item is hidden if all of the buffer around it is nearer than it is. Then the buffer is cleared, and the rest is drawn
in the usual order, so the picture is the same to the last bit. Going by the frame before would save that first pass,
but shapes would appear late, and those that share a plane would swap places.
"""

import numpy as np

from x3drt.geometry.arrays import Bools, Floats, Ints
from x3drt.render.drawing.lens import Lens

#: Pixels along the side of a cell, of which only the farthest depth is read back.
CELL = 8
#: The occluders' share of the triangles in view, and the least radius of one, in pixels.
_OCCLUDER_SHARE, _SMALLEST_OCCLUDER = 0.1, 4
_FREE_TRIANGLES = 2000
#: Left to itself, it tries only on this many items and triangles, and goes on while it hides this share of them.
_FEWEST_ITEMS, _FEWEST_TRIANGLES, _WORTHWHILE_SHARE = 64, 100_000, 0.4
#: In frames, between the tries that come to nothing.
_SHORTEST_REST, _LONGEST_REST = 30, 480
#: Of the distance: far more than the GPU's rounding.
_MARGIN = 2e-3


class Thrift:
    """Decides in which frames occlusion culling is worth trying. A single picture never is."""

    def __init__(self) -> None:
        self._waiting, self._rest = 1, _SHORTEST_REST

    def due(self) -> bool:
        self._waiting -= 1
        return self._waiting < 0

    def promising(self, triangles: Ints, pixels: int) -> bool:
        enough = len(triangles) >= _FEWEST_ITEMS and triangles.sum() >= max(_FEWEST_TRIANGLES, pixels // 2)
        self._waiting = 0 if enough else _SHORTEST_REST
        return bool(enough)

    def learn(self, hidden_share: float) -> None:
        paid = hidden_share >= _WORTHWHILE_SHARE
        self._waiting = 0 if paid else self._rest
        self._rest = _SHORTEST_REST if paid else min(2 * self._rest, _LONGEST_REST)


class Outlines:
    """Spheres as a lens sees them."""

    def __init__(self, spheres: Floats, lens: Lens) -> None:
        self._lens, self._eye, self._radii = lens, lens.to_eye(spheres[:, :3]).T, spheres[:, 3]

    def best_occluders(self, triangles: Ints) -> Ints:
        camera = self._lens.camera
        distances = 1 if camera.ortho_height else np.maximum(-self._eye[2], self._radii)
        pixels = self._radii * camera.pixels_per_metre / distances
        large = np.flatnonzero(pixels >= _SMALLEST_OCCLUDER)
        order = large[np.argsort(triangles[large] / pixels[large] ** 2)]
        return order[triangles[order].cumsum() <= _FREE_TRIANGLES + _OCCLUDER_SHARE * triangles.sum()]

    def behind(self, farthest: Floats) -> Bools:
        """`farthest` has the depth buffer's least value in each cell, bottom row first."""
        nearest = -self._eye[2] - self._radii
        nearest -= _MARGIN * (np.abs(self._eye[2]) + self._radii)
        (left, right), (bottom, top) = self._cells(0), self._cells(1)
        # Four squares, which may overlap, cover each rectangle.
        level = np.log2(np.maximum(right - left, top - bottom) + 1).astype(np.intp)
        squares, reach = _squares(self._lens.metres(farthest), int(level.max()) + 1), (1 << level) - 1
        hidden = nearest > self._lens.near
        for row in (bottom, np.maximum(bottom, top - reach)):
            for column in (left, np.maximum(left, right - reach)):
                hidden &= squares[level, row, column] < nearest
        return hidden

    def _cells(self, axis: int) -> Ints:
        """The first and the last cell that the box around each sphere touches."""
        matrix, pixels, radii = self._lens.clip_from_eye, self._lens.camera.size[axis], self._radii
        sides, z = self._eye[axis] + [[-radii], [radii]], self._eye[2] + [-radii, radii]
        clip = matrix[axis, axis] * sides + matrix[axis, 2] * z + matrix[axis, 3]
        places = np.nan_to_num((clip / (matrix[3, 2] * z + matrix[3, 3]) + 1) * (pixels / 2))
        return np.clip([places.min((0, 1)) - 1, places.max((0, 1)) + 1], 0, pixels - 1).astype(np.intp) // CELL


def _squares(values: Floats, levels: int) -> Floats:
    """At level k, the greatest value in the square of side 2**k that starts at each cell."""
    squares = np.empty((levels, *values.shape), values.dtype)
    squares[0] = values
    for level in range(1, levels):
        step, own = 1 << level - 1, squares[level]
        own[:] = squares[level - 1]
        own[:-step] = np.maximum(own[:-step], own[step:])
        own[:, :-step] = np.maximum(own[:, :-step], own[:, step:])
    return squares
