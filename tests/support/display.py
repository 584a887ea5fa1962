"""A real X server with no screen, and real key and mouse events."""

import os
import select
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager

import numpy as np
import pytest
from PIL import Image

#: Seconds. The first run on a machine compiles the kernels.
PATIENCE = 180


@contextmanager
def virtual_display():
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("needs Xvfb and xdotool")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1400x900x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield ":" + server.stdout.readline().strip()
        finally:
            server.terminate()


class Window:
    """`x3drt view`, or another `program` for Python, in a process of its own."""

    def __init__(self, display, folder, *words, program=("-m", "x3drt", "view")):
        self.folder, self.environment = folder, os.environ | {"DISPLAY": display}
        self.environment.pop("WAYLAND_DISPLAY", None)
        self.do("mousemove", 1399, 899)  # off the window, wherever the last test left it
        command, pipe = [sys.executable, *program, *map(str, words)], subprocess.PIPE
        self.process = subprocess.Popen(command, env=self.environment, cwd=folder, stdin=pipe, stdout=pipe, bufsize=0)
        self.id = self.until(
            lambda: self.do("search", "--all", "--onlyvisible", "--pid", self.process.pid, "--name", "x3drt")
        )
        self.do("windowfocus", self.id)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()

    def do(self, *words):
        done = subprocess.run(["xdotool", *map(str, words)], env=self.environment, capture_output=True, text=True)
        return done.stdout.strip()

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not (result := condition()):
            assert self.process.poll() is None, "the viewer has ended"
            assert time.monotonic() < deadline, f"the viewer never got there: {self.title}"
            time.sleep(0.05)
        return result

    @property
    def title(self):
        return self.do("getwindowname", getattr(self, "id", 0))

    def wait_for_title(self, text):
        self.until(lambda: text in (title := self.title) and "loading" not in title)

    def point_at(self, x, y):
        self.do("mousemove", "--window", self.id, x, y)

    def click(self, x, y):
        self.point_at(x, y)
        self.do("click", 1)

    def drag(self, x, y, dx, dy, button=1):
        self.point_at(x, y)
        self.do("mousedown", button, "mousemove_relative", "--", dx, dy, "mouseup", button)

    def line(self):
        """The next one that the program prints."""
        self.until(lambda: select.select([self.process.stdout], [], [], 0)[0])
        return self.process.stdout.readline().decode().strip()

    def picture(self, panels=False):
        self.do("key", "shift+F12" if panels else "F12")
        return np.asarray(Image.open(self.folder / self.line()).convert("RGB"), int)
