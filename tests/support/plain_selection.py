"""The settled set by the book: recursive, slow, and sharing no code with the product."""

import itertools
import math

import numpy as np

_RADIUS, _E2 = 6378137.0, 6.69437999014e-3


def earth_centred(longitude, latitude, height):
    across = _RADIUS / math.sqrt(1 - _E2 * math.sin(latitude) ** 2)
    ring = (across + height) * math.cos(latitude)
    z = (across * (1 - _E2) + height) * math.sin(latitude)
    return np.array([ring * math.cos(longitude), ring * math.sin(longitude), z])


def _geodetic(point):
    ring, latitude = math.hypot(*point[:2]), 0.0
    for _ in range(12):
        across = _RADIUS / math.sqrt(1 - _E2 * math.sin(latitude) ** 2)
        latitude = math.atan2(point[2] + _E2 * across * math.sin(latitude), ring)
    height = ring * math.cos(latitude) + point[2] * math.sin(latitude) - _RADIUS**2 / across
    return math.atan2(point[1], point[0]), latitude, height


def _east_north_up(longitude, latitude):
    east = np.array([-math.sin(longitude), math.cos(longitude), 0])
    up = np.array([east[1] * math.cos(latitude), -east[0] * math.cos(latitude), math.sin(latitude)])
    return np.array([east, np.cross(up, east), up])


def _scale(matrix):
    return np.linalg.norm(matrix[:3, :3], axis=0).max()


def _region_box(west, south, east, north, low, high):
    east += math.tau if east < west else 0
    middle, level = (west + east) / 2, (south + north) / 2
    longitudes, latitudes = [west, middle, east], [south, 0 if south < 0 < north else level, north]
    if wide := east - west > math.pi:
        longitudes += [middle - math.pi / 2, middle + math.pi / 2]
    axes, origin = _east_north_up(middle, 0 if wide else level), earth_centred(middle, level, 0)
    points = [axes @ (earth_centred(*at) - origin) for at in itertools.product(longitudes, latitudes, (low, high))]
    least, most = np.min(points, 0), np.max(points, 0)
    most[2] = most[2] if wide else high
    return origin + (least + most) / 2 @ axes, axes, (most - least) / 2


def _box(volume, matrix):
    """Centre, unit axes and half lengths. Only the third axis may be 0 long."""
    if len(volume) == 6:
        return _region_box(*volume)
    axes = np.reshape(volume[3:], (3, 3)) @ matrix[:3, :3].T
    half = np.linalg.norm(axes, axis=1)
    axes[2] = axes[2] if half[2] else np.cross(axes[0], axes[1])
    return (matrix @ [*volume[:3], 1])[:3], axes / np.linalg.norm(axes, axis=1, keepdims=True), half


def _region_gap(region, position):
    west, south, east, north, low, high = region
    east += math.tau if east < west else 0
    longitude, latitude, height = _geodetic(position)
    gaps = [max(low - height, height - high, 0)]
    if (longitude - west) % math.tau > east - west or not south <= latitude <= north:
        middle = (west + east) / 2

        def beyond(latitude, longitude):
            normal = np.cross(_east_north_up(longitude, latitude)[2], _east_north_up(middle, 0)[0])
            return normal @ (position - earth_centred(longitude, latitude, 0)) / np.linalg.norm(normal)

        sides = -_east_north_up(west, 0)[0] @ position, _east_north_up(east, 0)[0] @ position
        ends = -beyond(south, middle if south > 0 else east), beyond(north, middle if north < 0 else west)
        gaps += [first if first > 0 else max(second, 0) for first, second in (sides, ends)]
    return math.hypot(*gaps)


class PlainSelection:
    """`tiles` are those that the camera shows once everything has loaded."""

    def __init__(self, root, camera):
        self._position, self._camera = np.array(camera.position, float), camera
        ahead = np.array(camera.direction) / np.linalg.norm(camera.direction)
        right = np.cross(ahead, camera.up) / np.linalg.norm(np.cross(ahead, camera.up))
        tall = math.tan(camera.fovy / 2)
        sides = [(right, tall * camera.size[0] / camera.size[1]), (np.cross(right, ahead), tall)]
        normals = [ahead * slope + sign * side for side, slope in sides for sign in (-1, 1)]
        self._planes = [(normal / np.linalg.norm(normal), 0) for normal in normals] + [(ahead, 0.01)]
        self.tiles = []
        if self._visible(root, None):
            self._visit(root, True)
        self.files = sorted(name for tile in self.tiles for name in tile.files)

    def content_in_view(self, tile):
        return not (tile.content_volume and self._culled(tile.content_volume, tile.matrix))

    def _culled(self, volume, matrix):
        if len(volume) == 4:
            centre, reach = (matrix @ [*volume[:3], 1])[:3], lambda _: volume[3] * _scale(matrix)
        else:
            centre, axes, half = _box(volume, matrix)
            reach = lambda normal: half @ abs(axes @ normal)  # noqa: E731
        return any(normal @ (centre - self._position) + reach(normal) < start for normal, start in self._planes)

    def _distance(self, volume, matrix):
        if len(volume) == 4:
            return max(math.dist((matrix @ [*volume[:3], 1])[:3], self._position) - volume[3] * _scale(matrix), 0)
        centre, axes, half = _box(volume, matrix)
        distance = np.linalg.norm(np.maximum(abs(axes @ (self._position - centre)) - half, 0))
        return max(distance, _region_gap(volume, self._position)) if len(volume) == 6 else distance

    def _too_coarse(self, owner, tile):
        metres = max(self._distance(tile.volume, tile.matrix), 1e-7) * 2 * math.tan(self._camera.fovy / 2)
        return owner.error * _scale(owner.matrix) * self._camera.size[1] / metres > 16

    def _requested(self, tile):
        return not tile.request_volume or self._distance(tile.request_volume, tile.matrix) == 0

    def _in_view(self, tile):
        return not self._culled(tile.volume, tile.matrix) and (not tile.link or self._in_view(tile.children[0]))

    def _visible(self, tile, parent):
        suffices = parent and parent.additive and not parent.link and not self._too_coarse(parent, tile)
        return self._in_view(tile) and self._requested(tile) and not suffices

    def _descends(self, tile):
        return bool(tile.children) and (tile.link or self._too_coarse(tile, tile))

    def _covered(self, tile):
        return bool(tile.files) or (self._descends(tile) and all(map(self._covered, tile.children)))

    def _visit(self, tile, open_above):
        below = [child for child in tile.children if self._visible(child, tile)] if self._descends(tile) else []
        refines = bool(below)
        if tile.files and not tile.additive:
            links = [child for child in tile.children if child.link]
            refines = refines and all(map(self._requested, tile.children)) and all(map(self._covered, links))
        if tile.files and (tile.additive or (open_above and not refines)) and self.content_in_view(tile):
            self.tiles.append(tile)
        for child in below:
            self._visit(child, open_above and refines)
