"""Bytes from disk, the web or a data URI, and the rules on who may read what."""

import binascii
import os
import stat
from urllib.parse import unquote_to_bytes

from x3drt.core import limits, urls
from x3drt.core.diagnostics import Place, X3DError
from x3drt.core.fetching import Download


class UrlFetcher:
    def __init__(self, *, headers: dict[str, str] | None = None, cache: bool = True) -> None:
        pass

    def fetch(self, url: str, referrer: str = "") -> Download:
        scheme = url[: url.find(":")].lower()
        if scheme == "data":
            # What a data URI refers to lies beside the file that holds it, and has that file's rights.
            return Download(referrer, _decode_data_uri(url))
        if scheme != "file":
            raise X3DError(f"cannot fetch {scheme}: URLs", Place(url))
        if referrer and not urls.is_local(referrer):
            raise X3DError("a scene from the network may not read local files", Place(referrer))
        return Download(url, _read_file(url))

    def close(self) -> None:
        pass


def _read_file(url: str) -> bytes:
    path = urls.to_path(url)
    try:
        status = os.stat(path)  # noqa: PTH116
        if not stat.S_ISREG(status.st_mode):
            raise X3DError("is a folder, not a file" if path.is_dir() else "is not an ordinary file", Place(url))
        limits.FILE_BYTES.check(status.st_size, Place(url))
        return path.read_bytes()
    except FileNotFoundError:
        raise X3DError("no such file", Place(url)) from None
    except (OSError, ValueError) as error:
        raise X3DError(f"cannot be read: {getattr(error, 'strerror', error)}", Place(url)) from None


def _decode_data_uri(url: str) -> bytes:
    header, _, payload = url.partition(",")
    data = unquote_to_bytes(payload)
    try:
        return binascii.a2b_base64(data + b"==") if header.endswith(";base64") else data
    except binascii.Error as error:
        raise X3DError(f"damaged base64: {error}", Place(url)) from None
