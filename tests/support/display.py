"""A real X server with no screen, and real key and mouse events."""

import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager

import numpy as np
import pytest
from PIL import Image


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
    """`x3drt view` in a process of its own."""

    def __init__(self, display, folder, *words):
        self.folder, self.environment = folder, os.environ | {"DISPLAY": display}
        self.environment.pop("WAYLAND_DISPLAY", None)
        command = [sys.executable, "-m", "x3drt", "view", *map(str, words)]
        self.process = subprocess.Popen(command, env=self.environment, cwd=folder, stdout=subprocess.PIPE, text=True)
        self.id = self.until(lambda: self.do("search", "--onlyvisible", "--name", "x3drt"))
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
        deadline = time.monotonic() + 90
        while not (result := condition()):
            assert self.process.poll() is None, "the viewer has ended"
            assert time.monotonic() < deadline, "the viewer never got there"
            time.sleep(0.03)
        return result

    @property
    def title(self):
        return self.do("getwindowname", self.id)

    def wait_for_title(self, text):
        self.until(lambda: text in (title := self.title) and "loading" not in title)

    def point_at(self, x, y):
        self.do("mousemove", "--window", self.id, x, y)

    def picture(self):
        self.do("key", "F12")
        return np.asarray(Image.open(self.folder / self.process.stdout.readline().strip()).convert("RGB"), int)
