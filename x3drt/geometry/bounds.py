"""Axis-aligned bounds: (2, 3), the low corner and then the high one."""

import numpy as np

from x3drt.geometry.arrays import Floats


def around_points(points: Floats) -> Floats:
    """Of one point or more."""
    return np.array([points.min(0), points.max(0)])


def around_bounds(boxes: Floats) -> Floats:
    """Of (n, 2, 3), where n is one or more."""
    return np.array([boxes[:, 0].min(0), boxes[:, 1].max(0)])
