"""The options of `view` for shared scenes."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from x3drt.cli.options import Command, Numbers

if TYPE_CHECKING:
    from x3drt.replication.side import Side

_PART = Numbers("COLUMN,ROW,COLUMNS,ROWS", (4,))
_OPTIONS = (
    click.option("--share", metavar="[HOST:]PORT", help="Let others join. Port 0 is any free one."),
    click.option("--join", metavar="[HOST:]PORT", help="Show a scene that is shared there."),
    click.option("--part", type=_PART, help="Be one display of a wall; 0,0 is the top left."),
    click.option("--key", envvar="X3DRT_KEY", help="The secret that any address but loopback needs [$X3DRT_KEY]."),
    click.option("--folder", type=click.Path(True, False, path_type=Path), help="The files to share [SOURCE's]."),
    click.option("--record", type=click.Path(path_type=Path), help="Write the shared scene's frames to this file."),
    click.option("--replay", type=click.Path(path_type=Path), help="Play such a recording."),
)


def with_sharing(command: Command) -> Command:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


@dataclass
class Sharing:
    share: str | None
    join: str | None
    part: Any
    key: str | None
    folder: Path | None
    record: Path | None
    replay: Path | None

    def open(self, source: str | None, fetcher: Any) -> "Side | None":
        """None if nothing is to be shared."""
        import x3drt

        self._check(source)
        part: Any = self.part and tuple(map(int, self.part))
        if self.join is not None:
            return x3drt.join(self.join, key=self.key, part=part, fetcher=fetcher)
        if self.replay is not None:
            return x3drt.replay(self.replay, folder=self.folder, part=part or (0, 0, 1, 1), paced=True, fetcher=fetcher)
        if self.share is None or source is None:
            return None
        host = x3drt.share(source, self.share, key=self.key, folder=self.folder, record=self.record, fetcher=fetcher)
        click.echo(f"Shared at {host.address}")
        return host

    def _check(self, source: str | None) -> None:
        sharing, following = self.share is not None, self.join is not None or self.replay is not None
        mistakes = {
            "give only one of SOURCE, --join and --replay": [source, self.join, self.replay].count(None) < 2,
            "--share needs a SOURCE": sharing and source is None,
            "--record needs --share": self.record and not sharing,
            "--folder needs --share or --replay": self.folder and not (sharing or self.replay),
            "--part needs --join or --replay": self.part and not following,
            "--part takes whole numbers": self.part and not all(number.is_integer() for number in self.part),
        }
        for mistake, made in mistakes.items():
            if made:
                raise click.UsageError(mistake)
