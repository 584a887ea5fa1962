"""Which files are on show."""

import numpy as np

from x3drt.core import urls
from x3drt.core.roles import NO_MEMBER
from x3drt.runtime.world import World


def shown_uris(world: World) -> list[str]:
    """The files of the Inlines that are shown, but for those that only lead on to Tiles or to other files."""
    tables = world.tables
    inlines = tables.leaves("inline")
    rows = np.flatnonzero(tables.shown(inlines))
    rows = rows[tables.frames.choice[inlines.own_frame[rows]] != NO_MEMBER]
    cargoes = [inline.ticket.cargo for inline in inlines.node[rows].tolist()]
    addresses = {cargo.url for cargo in cargoes if cargo is not None and cargo.drawable}
    return sorted({urls.relative(url, world.scene.url) for url in addresses})
