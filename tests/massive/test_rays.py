"""Very many probes at once."""

import numpy as np
from numpy.testing import assert_array_equal

import x3drt
from x3drt import nodes


def test_a_batch_that_is_shared_among_threads_answers_as_its_parts_do():
    random, ball = np.random.default_rng(1), nodes.Sphere()
    places = random.uniform(-3, 3, (20, 3))
    with x3drt.Browser(x3drt.Scene([nodes.InstancedShape(translations=places, geometry=ball)])) as browser:
        origins, directions = random.uniform(-4, 4, (2, 20_000, 3))
        for ask in (
            lambda at: browser.raycast(origins[at], directions[at]),
            lambda at: browser.intersect_spheres(origins[at], 0.3),
        ):
            whole, parts = ask(slice(None)), [ask(slice(start, start + 1000)) for start in range(0, 20_000, 1000)]
            assert 0.1 < whole.hit.mean() < 0.9
            assert_array_equal(whole.distance, np.concatenate([part.distance for part in parts]))
            assert_array_equal(whole.instance, np.concatenate([part.instance for part in parts]))
