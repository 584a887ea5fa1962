"""Every file is named by an absolute URL, local ones too."""

import os
import posixpath
from pathlib import Path
from urllib.parse import unquote, urljoin, urlsplit


def from_source(source: str | os.PathLike[str]) -> str:
    """The URL of what a user typed: a path, or a URL already."""
    if isinstance(source, str) and urlsplit(source).scheme in ("http", "https", "file", "data"):
        return source
    return Path(os.path.abspath(source)).as_uri()  # noqa: PTH100 - resolve() would follow links out of the folder


def is_local(url: str) -> bool:
    return url[:5].lower() == "file:"


def origin(url: str) -> str:
    """The scheme, host and port."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2].lower()}"


def to_path(url: str) -> Path:
    """The file that a `file:` URL names. Its query and fragment play no part."""
    path = unquote(urlsplit(url).path, errors="surrogateescape")
    return Path(path.removeprefix("/") if os.name == "nt" else path)


def resolve(base: str, reference: str) -> str:
    """RFC 3986, except that the base's query keys are passed down within its origin, as tile services expect."""
    if reference[:5].lower() == "data:":
        return reference
    try:
        url = urljoin(base or Path.cwd().as_uri() + "/", reference.replace("\\", "/"))
    except ValueError:  # fetching it fails, like any other URL that leads nowhere
        return "malformed:" + reference.replace("//", "")
    if "?" not in base:
        return url
    parent, child = urlsplit(base), urlsplit(url)
    if parent[:2] != child[:2]:
        return url
    own = [pair for pair in child.query.split("&") if pair]
    keys = {pair.partition("=")[0] for pair in own}
    inherited = [pair for pair in parent.query.split("&") if pair and pair.partition("=")[0] not in keys]
    return child._replace(query="&".join(own + inherited)).geturl()


def suffix(url: str) -> str:
    """The file name's ending, in lower case, with its dot."""
    return posixpath.splitext(url.partition("#")[0].partition("?")[0])[1].lower()


def display(url: str) -> str:
    """For messages: a short path, or the URL without the query and password, which may be credentials."""
    if url[:5].lower() == "data:":
        return url[: url.find(",") + 1][:60] + "..."
    if is_local(url):
        path = to_path(url)
        return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
    parts = urlsplit(url)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2], query="", fragment="").geturl()


def relative(url: str, top: str) -> str:
    """The decoded path of `url` from the folder of `top`; from another origin, as `display` gives it."""
    parts, origin = urlsplit(url), urlsplit(top or Path.cwd().as_uri() + "/")
    if parts[:2] != origin[:2]:
        return display(url)
    return unquote(posixpath.relpath(parts.path or "/", posixpath.dirname(origin.path) or "/"))
