"""Hosts and guests on loopback, each with its Browser, and a way to compare their scenes."""

import hashlib
import json
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import numpy as np

import x3drt
from tests.support.tilesets import quiet
from x3drt.core.editing import filled_fields

PATIENCE = 90


def until(condition, step=lambda: None):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        step()
        time.sleep(0.001)


def problems(scene):
    return "\n".join(map(str, scene.diagnostics.problems))


def digest(scene):
    """Equal for scenes with equal nodes, values, sharing and ROUTEs."""
    numbers, order = {scene.root: 0}, [scene.root]
    lines = []
    for node in order:
        held = [(field.name, nodes) for field, nodes in filled_fields(node)]
        for other in [other for _, nodes in held for other in nodes]:
            if other not in numbers:
                numbers[other] = len(order)
                order.append(other)
        values = [(f.name, _plain(value)) for f, value in node.given_fields() if not f.holds_nodes]
        lines.append((node.type_name, node.def_name, values, [(name, [numbers[n] for n in ns]) for name, ns in held]))
    ends = [
        (numbers.get(a, a.def_name), out.name, numbers.get(b, b.def_name), to.name) for a, out, b, to in scene.routes
    ]
    return [*map(repr, lines), *sorted(map(repr, ends))]


def _plain(value):
    if isinstance(value, np.ndarray):
        return value.shape, hashlib.sha256(value.tobytes()).hexdigest()
    return tuple(map(_plain, value)) if isinstance(value, tuple) else getattr(value, "item", lambda: value)()


class Room(ExitStack):
    """A host and its guests in one thread, so that a test decides what crosses with what."""

    def __init__(self, scene, **options):
        super().__init__()
        self.time, self.camera = 0.0, None
        self.host = self.enter_context(x3drt.share(scene, **options))
        self.scene = self.host.scene
        self.browser = self.enter_context(x3drt.Browser(self.scene))
        self.browsers = {}

    def join(self, **options):
        guest = x3drt.join(self.host.address, diagnostics=quiet(), **options)
        self.browsers[guest] = self.enter_context(x3drt.Browser(guest.scene, size=(160, 120)))
        self.enter_context(guest)
        until(lambda: guest.in_step, lambda: (self.step(), self.follow(guest)))
        return guest

    def step(self):
        self.host.update(self.browser, self.camera, self.time)

    def follow(self, guest):
        return guest.update(self.browsers[guest])

    def agree(self, *guests):
        """Runs until every edit has gone round."""
        guests = guests or list(self.browsers)
        for guest in guests:
            self.follow(guest)
        until(lambda: all(guest.in_step for guest in guests), lambda: (self.step(), list(map(self.follow, guests))))
        self.step()
        for guest in guests:
            until(lambda guest=guest: guest.frame == self.host.frame, lambda guest=guest: self.follow(guest))


class Peer:
    """A function of `tests.support.peers` in a process of its own."""

    def __init__(self, function, *arguments):
        call = f"import json, sys, tests.support.peers as m; m.{function}(*json.loads(sys.argv[1]))"
        command = [sys.executable, "-c", call, json.dumps(arguments, default=str)]
        self.process = subprocess.Popen(command, cwd=Path(__file__).resolve().parents[2])

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()

    def kill(self):
        self.process.kill()
        self.process.wait()

    @property
    def done(self):
        assert self.process.poll() in (None, 0)
        return self.process.poll() == 0
