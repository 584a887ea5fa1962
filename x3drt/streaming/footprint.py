"""How much memory some content takes."""

from collections import Counter
from collections.abc import Iterable

from x3drt.core.roles import Cargo


class Footprint:
    """An image counts once, however many files share it."""

    def __init__(self, cargoes: Iterable[Cargo] = ()) -> None:
        self.bytes = 0
        self._image_users: Counter[int] = Counter()
        for cargo in cargoes:
            self.add(cargo)

    def add(self, cargo: Cargo) -> None:
        self.bytes += cargo.size
        for image in cargo.images:
            self._image_users[id(image)] += 1
            if self._image_users[id(image)] == 1:
                self.bytes += image.nbytes

    def remove(self, cargo: Cargo) -> None:
        self.bytes -= cargo.size
        for image in cargo.images:
            self._image_users[id(image)] -= 1
            if not self._image_users[id(image)]:
                del self._image_users[id(image)]
                self.bytes -= image.nbytes
