import re
import uuid

import httpx
import pytest

import parti
from parti.studio.routes import buildings, files, gardens, generating
from parti.workflows import rounds


@pytest.fixture
def server(pictured, serve):
    return serve(pictured, share=True)


@pytest.fixture
def owner(server):
    with httpx.Client(base_url=server.url, trust_env=False, timeout=60) as client:
        yield client


@pytest.fixture
def guest(server):
    with httpx.Client(
        base_url=f"http://127.0.0.1:{server.juror_port}", trust_env=False, timeout=60
    ) as client:
        yield client


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.org"},
        {"Origin": "http://example.org"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_other_sites_are_refused(owner, headers):
    assert owner.get("/api/state").status_code == 200
    assert owner.get("/api/state", headers=headers).status_code == 403
    assert owner.post("/api/jurors", json={"name": "x"}, headers=headers).status_code == 403
    assert owner.get("/api/state").json()["jurors"] == []


def test_a_link_can_pick_and_do_nothing_else(pictured, guest):
    rounds.open_round(pictured)
    theirs = parti.next_ballot(pictured, "other")
    token = pictured.jury.token(pictured.jury.add_juror("guest"))
    shown = guest.post(f"/{token}/api/pick/next", params={"juror": "other"}, json={})
    ballot = shown.json()
    assert ballot["juror"] == "guest" and "office" not in shown.text
    assert guest.get(f"/{token}/api/pick/{ballot['id']}/0/0").headers["content-type"] == "image/jpeg"
    assert guest.post(f"/{token}/api/pick/{ballot['id']}/answer", json={"places": [0]}).is_success
    assert guest.post(f"/{token}/api/pick/{theirs.id}/answer", json={"places": [0]}).is_error
    assert guest.get(f"/{token}/api/pick/{theirs.id}/0/0").is_error
    for path in ("/", "/api/state", f"/{token}/api/survey", f"/{token}/api/export/picks", "/wrong/"):
        assert guest.get(path).status_code == 404
    assert [pick.juror for pick in pictured.votes.picks()] == ["guest"]
    pictured.jury.token("guest", renew=True)
    assert guest.post(f"/{token}/api/pick/next", json={}).status_code == 404


def test_a_link_reaches_no_generator(pictured, owner, guest):
    token = pictured.jury.token(pictured.jury.add_juror("guest"))
    routes = [route for module in (buildings, files, gardens, generating) for route in module.router.routes]
    assert len(routes) > 20
    for route in routes:
        path = re.sub(r"{.*?}", "1", route.path)
        for start in ("", f"/{token}"):
            assert guest.request(*route.methods, f"{start}/api{path}", json={}).status_code == 404
    assert owner.get("/api/gardens/choices").is_success


@pytest.mark.parametrize(
    ("path", "body", "cause"),
    [
        ("generators/towers/model", {}, "no generator"),
        ("generators/buildings/drawing", {"view": "inside"}, "no view"),
        ("generators/buildings/measures", {"parameters": {"storeys": 900}}, "storeys must be"),
        ("generators/gardens/sample", {"setting": "a pond"}, "must be a brief"),
        ("buildings/site", {"setting": "[]"}, "not a footprint"),
        ("gardens/read", {"text": "pond " * 500}, "limit"),
        ("gardens/edit", {"season": "monsoon"}, "monsoon"),
    ],
)
def test_a_wrong_order_gets_its_cause(study, serve, path, body, cause):
    response = httpx.post(f"{serve(study).url}api/{path}", json=body, trust_env=False, timeout=60)
    assert response.status_code == 400 and cause in response.json()["detail"]


def test_without_sharing_there_are_no_links(pictured, serve):
    pictured.jury.add_juror("a")
    jury = httpx.get(f"{serve(pictured).url}api/jury", trust_env=False).json()
    assert (jury["shared"], jury["jurors"][0]["link"]) == (False, "")


def test_only_pictures_and_models_are_served(pictured, owner):
    document = pictured.put(b"%PDF secret", ".pdf")
    for path in ("study.sqlite", "files/..%2Fstudy.sqlite", document):
        for route in ("pictures", "models"):
            assert owner.get(f"/api/{route}/{path}").is_client_error
    assert owner.get("/web/..%2Fserver.py").status_code == 404


def test_an_upload_stays_in_its_folder_and_a_request_has_a_size(pictured, owner):
    for path in ("../../../x.png", "..\\x.png", "/x.png", "C:\\x.png", ""):
        assert (
            owner.put(f"/api/uploads/{uuid.uuid4()}", params={"path": path}, content=b"x").status_code == 400
        )
    assert not list(pictured.folder.parent.rglob("x.png"))
    assert owner.post("/api/jurors", json={"name": "x" * 3_000_000}).status_code == 413


@pytest.mark.parametrize("path", ["designs/999", f"designs/{10**30}", "survey?criterion=none", "rounds/4"])
def test_a_wrong_request_gets_a_message(owner, path):
    response = owner.get(f"/api/{path}")
    assert response.is_client_error and response.json()["detail"]
