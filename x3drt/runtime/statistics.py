"""Counters for the stages of a frame that come before drawing."""

from dataclasses import dataclass

import numpy as np

from x3drt.runtime.world import World
from x3drt.streaming.tiles import records


@dataclass(slots=True)
class Statistics:
    #: Seconds of the last frame: taking in and uploading content, events, and whatever follows the viewer.
    upload_time: float = 0.0
    event_time: float = 0.0
    selection_time: float = 0.0
    #: Tiles that selection has reached at some time; and in the last frame, by state.
    tiles_known: int = 0
    tiles_visited: int = 0
    tiles_wanted: int = 0
    tiles_drawn: int = 0
    tiles_loading: int = 0
    tiles_failed: int = 0
    #: The factor on the allowed error by which the view fits in memory; 1 if it fits as it is.
    coarsening: float = 1.0
    files_pending: int = 0
    #: Since the Browser was opened.
    files_loaded: int = 0
    bytes_fetched: int = 0
    #: Decoded content, shown and cached.
    bytes_resident: int = 0


def statistics_of(world: World) -> Statistics:
    pager, times = world.pager, world.stage_times
    result = Statistics(times.upload, times.events, times.selection)
    result.files_pending, result.files_loaded = pager.pending, pager.files_loaded
    result.bytes_fetched, result.bytes_resident = pager.bytes_fetched, pager.resident.bytes
    if world.tiles is not None:
        selector, rows = world.tiles.selector, world.tiles.tree.rows
        statuses = np.bincount(rows.records["status"][selector.listed(records.WANTED)], minlength=3).tolist()
        result.tiles_known, result.tiles_visited = len(rows), len(selector.listed(records.VISITS))
        result.tiles_wanted, result.tiles_drawn = sum(statuses), len(selector.drawn_rows())
        result.tiles_loading, result.tiles_failed = statuses[records.ABSENT], statuses[records.BROKEN]
        result.coarsening = selector.pressure.coarsening
    return result
