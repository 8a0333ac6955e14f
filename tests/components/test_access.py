from types import SimpleNamespace

import pytest
from tornado.httputil import HTTPHeaders, HTTPServerRequest, RequestStartLine

from components import entry
from components.access import Folders, admits
from sharc_viz import SharcError


def request(address="127.0.0.1", host="localhost:5006", **headers):
    context = SimpleNamespace(address=(address, 40000), remote_ip="127.0.0.1")
    headers = HTTPHeaders({"Host": host} | {name.replace("_", "-"): value for name, value in headers.items()})
    return HTTPServerRequest(
        start_line=RequestStartLine("GET", "/app", "HTTP/1.1"),
        headers=headers,
        connection=SimpleNamespace(context=context),
    )


@pytest.mark.parametrize(
    "local", [request(), request("::1", "[::1]:5006"), request("::ffff:127.0.0.1", "127.0.0.1:5006")]
)
def test_this_computer_is_admitted(local):
    assert admits(local, None)


@pytest.mark.parametrize(
    "other",
    [
        request("192.0.2.7"),
        request("192.0.2.7", X_Real_Ip="127.0.0.1"),
        request(host="rebound.example:5006"),
        request(host="localhost.example"),
        request(X_Forwarded_For="192.0.2.7"),
        request(Forwarded="for=192.0.2.7"),
    ],
)
def test_anyone_else_must_be_signed_in(other):
    assert not admits(other, None)
    assert not admits(other, "guest")
    assert admits(other, "astronomer")


def test_a_refused_client_gets_a_notice_and_no_state(monkeypatch):
    context = SimpleNamespace(request=SimpleNamespace(_request=request("192.0.2.7")))
    monkeypatch.setattr(entry.pn, "state", SimpleNamespace(curdoc=SimpleNamespace(session_context=context), user=None))
    monkeypatch.setattr(entry, "Session", None)
    assert "This dashboard is private" in entry.page_for_request(entry.Launch()).template.render()


def test_no_path_leads_out_of_the_allowed_folders(tmp_path):
    inside = tmp_path / "data"
    inside.mkdir()
    for path in (tmp_path / "secret.csv", inside / "mine.csv", inside / "notes.md"):
        path.touch()
    (inside / "link.csv").symlink_to(tmp_path / "secret.csv")
    folders = Folders([inside])
    assert folders.listing(inside) == [inside / "mine.csv"]
    for path in (inside / "link.csv", inside / ".." / "secret.csv", tmp_path / "data2" / "x.csv"):
        with pytest.raises(SharcError, match="outside the folders"):
            folders.checked(path)
