"""How much memory some content takes."""

from collections.abc import Iterable

from x3drt.core.roles import Cargo


class Footprint:
    """A file or an image counts once, however often it is added."""

    def __init__(self, cargoes: Iterable[Cargo] = ()) -> None:
        self.bytes = 0
        self._users: dict[int, int] = {}
        for cargo in cargoes:
            self.add(cargo)

    def __contains__(self, cargo: Cargo) -> bool:
        return id(cargo) in self._users

    def add(self, cargo: Cargo) -> None:
        if self._enter(cargo, cargo.size):
            for image in cargo.images:
                self._enter(image, image.nbytes)

    def remove(self, cargo: Cargo) -> None:
        if self._leave(cargo, cargo.size):
            for image in cargo.images:
                self._leave(image, image.nbytes)

    def _enter(self, thing: object, size: int) -> bool:
        users = self._users[id(thing)] = self._users.get(id(thing), 0) + 1
        self.bytes += size * (users == 1)
        return users == 1

    def _leave(self, thing: object, size: int) -> bool:
        users = self._users.pop(id(thing)) - 1
        if users:
            self._users[id(thing)] = users
        self.bytes -= size * (users == 0)
        return users == 0
