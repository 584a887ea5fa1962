"""What the viewer is waiting for, and the window's title."""

import time

from x3drt.viewer.desk import Desk
from x3drt.viewer.kernels import RAYS, SELECTION
from x3drt.viewer.text import counted

#: Steps a second of the bar that shows a wait of unknown length.
_PACE = 10


class Status:
    def __init__(self) -> None:
        self.text = ""
        #: How much of the present spell of loading is done. None if that is not known.
        self.share: float | None = None
        self._loaded_before = 0
        self._shown: object = None

    def update(self, desk: Desk) -> bool:
        """True if the panels have something else to show."""
        pager = desk.show and desk.show.world.pager
        self.text, self.share = "", None
        if desk.reading:
            self.text = f"Reading {desk.reading}"
        elif desk.show and desk.show.camera is None:
            self.text, self.share = f"Preparing {desk.name}", desk.show.preparation.share
        elif pager and (pending := pager.pending):
            done = max(pager.files_loaded - self._loaded_before, 0)
            self.text, self.share = f"Loading {counted(pending, 'file')}", done / (done + pending)
        elif pager:
            self._loaded_before = pager.files_loaded
        if SELECTION.loading or (RAYS.loading and not self.text):
            self.text, self.share = f"Preparing {'tile selection' if SELECTION.loading else 'picking'}", None
        step = int(time.monotonic() * _PACE) if self.text and self.share is None else 0
        problems = len(desk.show.world.diagnostics.problems) if desk.show else 0
        before, self._shown = self._shown, (self.text, self.share, step, desk.message, problems)
        return before != self._shown


def title_of(desk: Desk) -> str:
    show = desk.show
    if show is None or show.camera is None:
        return f"{desk.reading or desk.name} (loading) - x3drt" if desk.reading or desk.name else "x3drt"
    pager, tiles = show.world.pager, show.world.tiles
    facts = [
        show.navigator.mode.name.lower(),
        "frozen" if show.browser.frozen_camera else "",
        counted(len(tiles.selector.drawn_rows()), "tile") if tiles else "",
        "loading" if pager.pending or desk.reading or RAYS.loading else "",
    ]
    return f"{desk.name} ({', '.join(filter(None, facts))}) - x3drt"
