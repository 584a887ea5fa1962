"""Simplifying by quadric error (Garland and Heckbert). A vertex only ever moves onto a neighbour.

The libraries at hand can lock every open border or none, where tiles must lock just those that they share.
"""

import heapq

import numpy as np

from x3drt.geometry.arrays import Bools, Floats, Ints, normalized
from x3drt.geometry.kernels import helper, kernel
from x3drt.geometry.normals import area_vectors
from x3drt.tiling.meshes.topology import neighbours

#: How much more it costs to move an open edge, or one between two surfaces, than to move a face as far.
_BORDER_WEIGHT = 4.0
#: The cost of a move within the surface, beside that of one away from it. It keeps flat parts evenly meshed.
_EVENNESS = 1e-4
#: A move may not turn a triangle's normal beyond this cosine.
_LEAST_COSINE = 0.2
#: Nor may it gather so many triangles at one vertex, since they all have to be looked at again and again.
_MOST_VALENCE = 48
_ROUNDS = 4


def simplify(points: Floats, triangles: Ints, groups: Ints, locked: Bools, target: int) -> tuple[Ints, Ints]:
    """About `target` triangles over the same points, and which of the given ones each was."""
    points, triangles = points.astype(np.float64) - points.mean(0), triangles.astype(np.int64)
    areas = area_vectors(points, triangles).T
    normals, sizes = normalized(areas), np.linalg.norm(areas, axis=1) / 2
    quadrics, weights = np.zeros((len(points), 4, 4)), np.bincount(triangles.ravel(), sizes.repeat(3), len(points))
    _add_planes(quadrics, points, triangles, np.ascontiguousarray(normals), sizes)
    owners, corners = np.nonzero(neighbours(triangles, groups) < 0)
    edges = np.column_stack([triangles[owners, corners], triangles[owners, (corners + 1) % 3]])
    spans = points[edges[:, 1]] - points[edges[:, 0]]
    across = np.ascontiguousarray(normalized(np.cross(spans, normals[owners])))
    _add_planes(quadrics, points, edges, across, _BORDER_WEIGHT * (spans**2).sum(1))
    on_border = np.zeros(len(points), bool)
    on_border[edges] = True
    alive = (triangles != np.roll(triangles, 1, 1)).all(1)
    _collapse_edges(points, triangles, alive, quadrics, weights, on_border, locked, target)
    kept = np.flatnonzero(alive)
    return triangles[kept], kept


@kernel
def _add_planes(quadrics: Floats, points: Floats, members: Ints, normals: Floats, weights: Floats) -> None:
    for at in range(len(members)):
        x, y, z, point = normals[at, 0], normals[at, 1], normals[at, 2], members[at, 0]
        plane = x, y, z, -(x * points[point, 0] + y * points[point, 1] + z * points[point, 2])
        for member in range(members.shape[1]):
            for row in range(4):
                for column in range(4):
                    quadrics[members[at, member], row, column] += weights[at] * plane[row] * plane[column]


@kernel
def _collapse_edges(
    points: Floats,
    triangles: Ints,
    alive: Bools,
    quadrics: Floats,
    weights: Floats,
    on_border: Bools,
    locked: Bools,
    target: int,
) -> None:
    """The corners at a vertex are a linked list. A cost in the heap may be stale, and is checked when it is taken."""
    heads, links = np.full(len(points), -1), np.empty(triangles.size, np.int64)
    valences = np.zeros(len(points), np.int64)
    for corner in range(triangles.size):
        if alive[corner // 3]:
            vertex = triangles[corner // 3, corner % 3]
            links[corner], heads[vertex] = heads[vertex], corner
            valences[vertex] += 1
    count = alive.sum()
    for _ in range(_ROUNDS):  # a vertex that could not move may be freed by its neighbours' moves
        heap = [(0.0, vertex) for vertex in range(len(points)) if valences[vertex] and not locked[vertex]]
        while heap and count > target:
            vertex = heapq.heappop(heap)[1]
            cost, onto = _best_move(
                points, triangles, alive, quadrics, weights, on_border, valences, heads, links, vertex
            )
            if onto < 0:
                continue
            if heap and cost > heap[0][0]:
                heapq.heappush(heap, (cost, vertex))
                continue
            count -= _move(triangles, alive, valences, heads, links, vertex, onto)
            for cell in range(16):
                quadrics[onto, cell // 4, cell % 4] += quadrics[vertex, cell // 4, cell % 4]
            weights[onto] += weights[vertex]


@helper
def _best_move(
    points: Floats,
    triangles: Ints,
    alive: Bools,
    quadrics: Floats,
    weights: Floats,
    on_border: Bools,
    valences: Ints,
    heads: Ints,
    links: Ints,
    vertex: int,
) -> tuple[float, int]:
    least, best, corner = np.inf, -1, heads[vertex]
    while corner >= 0:
        for step in range(1, 2 + on_border[vertex]):  # inside, each neighbour comes next in some triangle
            onto = triangles[corner // 3, (corner + step) % 3]
            if not alive[corner // 3] or on_border[vertex] > on_border[onto] or valences[onto] > _MOST_VALENCE:
                continue
            place, cost = (points[onto, 0], points[onto, 1], points[onto, 2], 1.0), 0.0
            for row in range(4):
                for column in range(4):
                    cost += quadrics[vertex, row, column] * place[row] * place[column]
            for axis in range(3):
                cost += _EVENNESS * weights[vertex] * (place[axis] - points[vertex, axis]) ** 2
            if cost < least and _keeps_facing(points, triangles, alive, links, heads[vertex], vertex, onto):
                least, best = cost, onto
        corner = links[corner]
    return least, best


@helper
def _keeps_facing(
    points: Floats, triangles: Ints, alive: Bools, links: Ints, corner: int, vertex: int, onto: int
) -> bool:
    while corner >= 0:
        b, c = triangles[corner // 3, (corner + 1) % 3], triangles[corner // 3, (corner + 2) % 3]
        if alive[corner // 3] and b != onto and c != onto:
            both = before = after = 0.0
            for axis in range(3):
                old, new = _normal(points, vertex, b, c, axis), _normal(points, onto, b, c, axis)
                both, before, after = both + old * new, before + old * old, after + new * new
            if before > 0 and (both <= _LEAST_COSINE * np.sqrt(before * after) or after < 1e-8 * before):
                return False
        corner = links[corner]
    return True


@helper
def _normal(points: Floats, a: int, b: int, c: int, axis: int) -> float:
    u, v = (axis + 1) % 3, (axis + 2) % 3
    first = (points[b, u] - points[a, u]) * (points[c, v] - points[a, v])
    return first - (points[b, v] - points[a, v]) * (points[c, u] - points[a, u])


@helper
def _move(triangles: Ints, alive: Bools, valences: Ints, heads: Ints, links: Ints, vertex: int, onto: int) -> int:
    """Gives the number of triangles that vanish."""
    lost, corner = 0, heads[vertex]
    while corner >= 0:
        triangle, following = corner // 3, links[corner]
        b, c = triangles[triangle, (corner + 1) % 3], triangles[triangle, (corner + 2) % 3]
        if alive[triangle] and (b == onto or c == onto):
            alive[triangle], lost = False, lost + 1
            valences[b] -= 1
            valences[c] -= 1
        elif alive[triangle]:
            triangles[triangle, corner % 3], links[corner], heads[onto] = onto, heads[onto], corner
            valences[onto] += 1
        corner = following
    heads[vertex], valences[vertex] = -1, 0
    return lost
