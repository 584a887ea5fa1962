"""Text as the window shows it."""

from x3drt.core import urls


def well_formed(text: str) -> str:
    """glfw and ImGui take only valid UTF-8, which a file's name or strings need not be."""
    return text.encode(errors="replace").decode()


def legible(value: object, most: int = 300) -> str:
    """Text from a file, cut to a length."""
    text = str(value)
    return well_formed(text if len(text) <= most else text[:most] + "…").replace("\0", "")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def file_name(url: str) -> str:
    return urls.display(url).rstrip("/").rpartition("/")[2] or "scene"
