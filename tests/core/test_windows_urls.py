"""Drive letters and shares, with the standard library's model of Windows paths."""

from pathlib import PureWindowsPath

import pytest

import x3drt
from x3drt.core import urls

ON_DRIVE, ON_SHARE = "file:///D:/site/a.x3d", "file://nas/maps/site/a.x3d"


@pytest.fixture(autouse=True)
def _windows(monkeypatch):
    monkeypatch.setattr(urls, "_WINDOWS", True)
    monkeypatch.setattr(urls, "Path", PureWindowsPath)


@pytest.mark.parametrize("path", [r"C:\my maps\é#1%.x3d", r"\\nas\maps\my maps\a.x3d"])
def test_a_path_comes_back_from_its_url(path):
    assert str(urls.to_path(PureWindowsPath(path).as_uri())) == path


@pytest.mark.parametrize(
    ("base", "reference", "path"),
    [
        (ON_DRIVE, r"..\b.png", r"D:\b.png"),
        (ON_DRIVE, "../../../b.png", r"D:\b.png"),
        (ON_DRIVE, "/tiles/b.png", r"D:\tiles\b.png"),
        (ON_DRIVE, r"C:\maps\b.png", r"C:\maps\b.png"),
        (ON_DRIVE, "file:///C|/b.png", r"C:\b.png"),
        (ON_DRIVE, "file:///c%3A/b.png", r"c:\b.png"),
        (ON_DRIVE, "file://C:/b.png", r"C:\b.png"),
        (ON_DRIVE, "file://localhost/C:/b.png", r"C:\b.png"),
        (ON_SHARE, "../b.png", r"\\nas\maps\b.png"),
        (ON_SHARE, r"\\NAS\maps\b.png", r"\\NAS\maps\b.png"),
        (ON_SHARE, "file://///nas/maps/b.png", r"\\nas\maps\b.png"),
        (ON_SHARE, "file:///C:/b.png", r"C:\b.png"),
    ],
)
def test_references(base, reference, path):
    url = urls.resolve(base, reference)
    assert urls.is_local(url) and str(urls.to_path(url)) == path


@pytest.mark.parametrize("base", [ON_DRIVE, ON_SHARE, "http://localhost/a.x3d"])
@pytest.mark.parametrize("start", ["file://", "file:////", "file://///", "file:%5C%5C", "file://./UNC/"])
def test_no_file_leads_to_another_share(base, start):
    url = urls.resolve(base, start + "other/share/b.png")
    assert not urls.is_local(url) or urls.to_path(url).drive == urls.to_path(base).drive


def test_another_share_is_refused_by_name():
    with pytest.raises(x3drt.X3DError, match="cannot fetch smb: URLs"):
        x3drt.UrlFetcher().fetch(urls.resolve(ON_DRIVE, r"\\other\share\b.png"), ON_DRIVE)
