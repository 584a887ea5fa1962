"""What the last picture cost."""

from dataclasses import dataclass


@dataclass(slots=True)
class Counters:
    draw_calls: int = 0
    triangles: int = 0
    #: Each USE of a shape and each instance of an InstancedShape counts. Hidden shapes are in neither number.
    shapes_drawn: int = 0
    shapes_culled: int = 0
    #: Buffers, textures and framebuffers.
    gpu_bytes: int = 0
    #: Seconds in `draw`: the renderer's own, and those inside the driver's draw calls.
    cpu_time: float = 0.0
    driver_time: float = 0.0
