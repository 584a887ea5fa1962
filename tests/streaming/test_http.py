"""Fetching from a real server on the loopback address."""

import gzip
import random
import time
from collections import Counter
from email.utils import formatdate

import pytest

import x3drt
from tests.support.quadtree import above, names, write_quadtree, x3d
from tests.support.server import files_in, serving


@pytest.fixture
def fetcher(tmp_path):
    return x3drt.UrlFetcher(headers={"Authorization": "Bearer secret"}, cache=tmp_path / "cache")


def test_a_slow_failing_redirecting_gzipping_server_gives_the_same_selection(tmp_path, fetcher):
    path, plain, chance = write_quadtree(tmp_path), files_in(tmp_path), random.Random(3)

    def answer(request):
        time.sleep(chance.random() * 0.01)
        if chance.random() < 0.1:
            return chance.choice([None, (503, {}, b""), (429, {"Retry-After": "0"}, b"")])
        if "moved" not in request.path:
            return 302, {"Location": request.path + "?moved=1"}, b""
        status, _, body = plain(request)
        return status, {"Content-Encoding": "gzip"}, gzip.compress(body)

    with serving(answer) as server:
        remote = x3drt.Browser(x3drt.load(server.url + "/scene.x3d", fetcher=fetcher))
        with remote, x3drt.Browser(x3drt.load(path)) as local:
            for camera in (above(0, 0, 700), above(-300, 200, 150), above(0, 0, 900, max_screen_space_error=1)):
                remote.settle(camera)
                local.settle(camera)
                assert remote.shown == local.shown != []
            assert remote.scene.diagnostics.problems == []


def test_query_keys_and_headers_reach_their_own_origin_only_and_are_never_printed(fetcher):
    with serving(lambda _: (404, {}, b"")) as other:
        inlines = "".join(
            f"<Inline url='\"{url}\"'/>" for url in ("own?v=2", "own?key=inner", "away", other.url + "/b")
        )

        def answer(request):
            if request.path.startswith("/away"):
                return 302, {"Location": other.url + "/a"}, b""
            return (200, {}, x3d(inlines).encode()) if request.path.startswith("/top") else (403, {}, b"")

        with serving(answer) as server:
            scene = x3drt.load(server.url + "/top?key=secret", fetcher=fetcher, diagnostics=x3drt.Diagnostics(None))
            with x3drt.Browser(scene) as browser:
                browser.settle()
    assert {"/own?v=2&key=secret", "/own?key=inner"} < {path for path, _ in server.requests}
    assert all(headers["Authorization"] == "Bearer secret" for _, headers in server.requests)
    assert sorted(path for path, _ in other.requests) == ["/a", "/b"]
    assert "secret" not in repr(other.requests) + "".join(map(str, scene.diagnostics.problems))


@pytest.mark.parametrize("by_redirect", [False, True])
def test_a_remote_scene_cannot_read_local_files(tmp_path, fetcher, by_redirect):
    local = tmp_path / "private.x3d"
    local.write_text(x3d("<Shape/>"))
    page = x3d(f"<Inline url='\"{'next' if by_redirect else local.as_uri()}\"'/>").encode()
    replies = {"/top": (200, {}, page), "/next": (302, {"Location": local.as_uri()}, b"")}
    with serving(lambda request: replies[request.path]) as server:
        scene = x3drt.load(server.url + "/top", fetcher=fetcher, diagnostics=x3drt.Diagnostics(None))
        with x3drt.Browser(scene) as browser:
            browser.settle()
            assert names(browser) == []
    assert len(scene.diagnostics.missing) == 1


@pytest.mark.parametrize(
    ("headers", "statuses"),
    [
        ({"Cache-Control": "public, max-age=600"}, {200: 1}),
        ({"Expires": formatdate(time.time() + 6000, usegmt=True)}, {200: 1}),
        ({"Cache-Control": "max-age=600", "Age": "700"}, {200: 3}),
        ({"Cache-Control": "max-age=600, no-store", "ETag": '"a"'}, {200: 3}),
        ({"Cache-Control": "max-age=600", "Vary": "*"}, {200: 3}),
        ({"Cache-Control": "no-cache, max-age=600", "ETag": '"a"'}, {200: 1, 304: 2}),
        ({"Last-Modified": formatdate(0, usegmt=True)}, {200: 1, 304: 2}),
        ({"Expires": "0"}, {200: 3}),
        ({}, {200: 3}),
    ],
)
def test_the_disk_cache_honours_the_servers_headers(tmp_path, headers, statuses):
    answered = Counter()

    def answer(request):
        current = "If-None-Match" in request.headers or "If-Modified-Since" in request.headers
        answered[304 if current else 200] += 1
        return (304, {}, b"") if current else (200, headers, b"body")

    with serving(answer) as server:
        for _ in range(3):
            assert x3drt.UrlFetcher(cache=tmp_path).fetch(server.url + "/a?key=secret").data == b"body"
    assert answered == statuses
    assert not any(b"secret" in path.read_bytes() for path in tmp_path.iterdir())


def test_a_damaged_cache_is_passed_over(tmp_path):
    (tmp_path / "replies.sqlite").write_bytes(b"not a database" * 100)
    with serving(lambda _: (200, {"Cache-Control": "max-age=60"}, b"body")) as server:
        assert x3drt.UrlFetcher(cache=tmp_path).fetch(server.url).data == b"body"


@pytest.mark.parametrize(
    ("reply", "message", "requests"),
    [
        ((404, {}, b""), "answered 404", 1),
        ((503, {"Retry-After": "3600"}, b""), "answered 503", 1),
        ((302, {"Location": "/again"}, b""), "limit of 10 redirects", 11),
        ((200, {"Content-Length": 2**40}, b""), "over the limit", 1),
    ],
)
def test_a_final_failure_names_its_cause(fetcher, reply, message, requests):
    with serving(lambda _: reply) as server, pytest.raises(x3drt.X3DError, match=message):
        fetcher.fetch(server.url + "/a")
    assert len(server.requests) == requests


def test_a_truncated_reply_is_fetched_again(fetcher):
    replies = [(200, {}, b"whole"), (200, {"Content-Length": 5, "Connection": "close"}, b"wh")]
    with serving(lambda _: replies.pop()) as server:
        assert fetcher.fetch(server.url).data == b"whole"


def test_a_silent_server_times_out_and_a_closed_one_is_named():
    with serving(lambda _: time.sleep(1)) as server, pytest.raises(x3drt.X3DError, match="stopped answering"):
        x3drt.UrlFetcher(timeout=0.05).fetch(server.url)
    with pytest.raises(x3drt.X3DError, match="cannot connect"):
        x3drt.UrlFetcher().fetch(server.url)
