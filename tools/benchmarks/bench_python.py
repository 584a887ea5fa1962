"""Building scenes from Python, moving particles, and sharing changes."""

import statistics
import time

from tools.benchmarks import harness
from tools.benchmarks.harness import Figure, Result, benchmark, in_process, megabytes

NODES, PARTICLES, MOVERS = 100_000, 100_000, 10_000
#: Each median is of at least so many frames and seconds.
FRAMES, SECONDS = 60, 1


def median_seconds(frame):
    times, end = [], time.perf_counter() + SECONDS
    while len(times) < FRAMES or time.perf_counter() < end:
        began = time.perf_counter()
        frame(len(times))
        times.append(time.perf_counter() - began)
    return statistics.median(times)


def build():
    import x3drt
    from x3drt import nodes

    box, look = nodes.Box(), nodes.Appearance(material=nodes.Material())
    idle, began = megabytes("VmRSS"), time.perf_counter()
    scene = x3drt.Scene(
        nodes.Transform(translation=(k % 250, k // 250, 0), children=[nodes.Shape(geometry=box, appearance=look)])
        for k in range(NODES // 2)
    )
    seconds = time.perf_counter() - began
    assert len(scene.find_all("X3DChildNode")) == NODES
    return {"seconds": seconds, "mb": megabytes() - idle}


def cloud():
    """A scene, what moves it in a frame, and the value to check in a copy of it."""
    import numpy as np

    import x3drt
    from x3drt import nodes
    from x3drt.core.field_types import frozen

    rng, points = np.random.default_rng(1), nodes.Coordinate()
    states = [frozen(rng.normal(size=(PARTICLES, 3)).astype(np.float32)) for _ in range(4)]
    scene = x3drt.Scene([nodes.Shape(geometry=nodes.PointSet(coord=points))])
    return scene, lambda frame: setattr(points, "point", states[frame % 4]), lambda s: s.find("Coordinate").point[-1, 0]


def crowd():
    import x3drt
    from x3drt import nodes

    scene = x3drt.Scene(nodes.Transform() for _ in range(MOVERS))

    def move(frame):
        place = (frame + 1.0, 0.0, 0.0)
        for node in scene.nodes:
            node.translation = place

    return scene, move, lambda copy: copy.nodes[-1].translation


def move_particles():
    import x3drt
    from x3drt.render.offscreen import OffscreenRenderer

    (scene, move, _), camera, ours = cloud(), x3drt.Camera(), []
    with x3drt.Browser(scene) as browser:
        renderer = OffscreenRenderer(browser.world)

        def frame(number):
            began = time.perf_counter()
            move(number)
            browser.update(camera, number / 60)
            events = time.perf_counter() - began
            renderer.draw(camera)
            ours.append(events + renderer.counters.cpu_time)

        whole = median_seconds(frame)
        renderer.close()
    return {"whole": whole, "ours": statistics.median(ours)}


def shared_frames(workload):
    """Seconds from a frame's assignments until the guest's Browser has run on them. Both sides take turns here."""
    import x3drt

    (scene, move, probe), camera = globals()[workload](), x3drt.Camera()
    with (
        x3drt.share(scene) as host,
        x3drt.join(host.address) as guest,
        x3drt.Browser(scene) as browser,
        x3drt.Browser(guest.scene) as copy,
    ):

        def frame(number):
            move(number)
            host.update(browser, camera, number)
            guest.wait(1)
            guest.update(copy, camera)

        while not guest.in_step:
            frame(0)
        seconds = median_seconds(frame)
        assert probe(guest.scene) == probe(scene)
    return seconds


def one_message(workload):
    """The very frames that the host sends."""
    import x3drt
    from x3drt.replication.recording import recorded

    scene, move, _ = globals()[workload]()
    with harness.scratch() as folder:
        with x3drt.share(scene, record=folder / "stream") as host, x3drt.Browser(scene) as browser:
            for number in range(2):
                move(number)
                host.update(browser, x3drt.Camera(), number)
        return list(recorded(folder / "stream"))[-1]


def bare_frames(messages):
    """Seconds to send and receive the messages, with nothing encoded, checked or applied."""
    import zmq

    with zmq.Context() as context, context.socket(zmq.ROUTER) as host, context.socket(zmq.DEALER) as guest:
        host.sndhwm = 0
        host.bind("tcp://127.0.0.1:0")
        guest.connect(host.last_endpoint.decode())
        guest.send(b"")
        peer = host.recv_multipart()[0]

        def frame(_):
            for message in messages:
                host.send_multipart([peer, *message], copy=False)
            for _ in messages:
                guest.recv_multipart(copy=False)

        return median_seconds(frame)


def replicate(workload, changes):
    message, changes = one_message(workload), int(changes)
    seconds = {"ours": shared_frames(workload), "same": bare_frames([message])}
    if changes > 1:
        seconds["each"] = bare_frames([[bytes(len(message[0]) // changes)]] * changes)
    return {key: value / changes for key, value in seconds.items()}


@benchmark
def building(run):
    ours = sorted((in_process(build) for _ in range(3)), key=lambda one: one["seconds"])[1]
    yield Result(f"Build {NODES:,} nodes from Python", "s", Figure(ours["seconds"], ours["mb"]))


@benchmark
def particles(run):
    ours = in_process(move_particles)
    yield Result(f"Move {PARTICLES:,} particles, a frame without the driver", "ms", Figure(ours["ours"] * 1e3))
    yield Result(f"Move {PARTICLES:,} particles, a frame drawn at 1280x720", "ms", Figure(ours["whole"] * 1e3))


@benchmark
def replication(run):
    yardsticks = {
        "same": "bare ZeroMQ, the same message a frame",
        "each": "bare ZeroMQ, its bytes as a message a change",
    }
    workloads = ("cloud", 1, f"{PARTICLES:,} points"), ("crowd", MOVERS, f"one of {MOVERS:,} translations a frame")
    for workload, changes, what in workloads:
        seconds = in_process(replicate, workload, changes)
        ours = seconds.pop("ours")
        for key, bare in seconds.items():
            work = f"Replicate a change of {what} ({1 / ours:,.0f} a second)"
            yield Result(work, "µs", Figure(ours * 1e6), {yardsticks[key]: Figure(bare * 1e6)})
