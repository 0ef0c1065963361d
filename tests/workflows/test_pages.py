import pytest

import parti
from parti.study.records import Draft
from parti.workflows import rounds
from parti.workflows.pages.remote import ballots_page

HOSTILE = "</script><img src=x onerror=alert(1)>"


@pytest.fixture
def page(browser):
    with browser.new_context() as context:
        page = context.new_page()
        trouble = []
        page.on("pageerror", trouble.append)
        page.on("dialog", trouble.append)
        page.on("request", lambda request: request.url.startswith("http") and trouble.append(request.url))
        yield page
        assert trouble == []


@pytest.fixture
def entries(study, tmp_path, picture):
    parti.add(study, [picture(tmp_path / f"office{seed}.png", seed) for seed in range(12)])
    return study


def test_a_remote_juror_answers_a_round_anonymously(entries, page, tmp_path):
    round_ = rounds.open_round(entries, showings=2)
    juror = f"=Mei {HOSTILE}"
    (tmp_path / "ballots.html").write_bytes(html := ballots_page(entries, juror))
    assert b"office" not in html
    page.goto((tmp_path / "ballots.html").as_uri())
    for key in "12u3":
        page.keyboard.press(key)
    page.reload()
    page.click("#none")
    page.locator(".pick").last.click()
    with page.expect_download() as download:
        page.click("#finish")
    download.value.save_as(tmp_path / "back.csv")
    assert parti.import_picks(entries, tmp_path / "back.csv").new == 4
    places = [[pick.shown.index(id_) for id_ in pick.picked] for pick in entries.votes.picks(juror=juror)]
    assert places == [[0], [2], [], [5]]
    assert rounds.progress(entries, round_, juror).left == 0


def test_the_report_stands_alone_and_keeps_names_as_text(entries, page, tmp_path):
    entries.designs.add(Draft(HOSTILE, parameters={HOSTILE: 1.0}))
    ballot = parti.next_ballot(entries, HOSTILE)
    parti.answer(entries, HOSTILE, ballot.id, ballot.shown[:1])
    page.goto(parti.report(entries, tmp_path / "report.html", quick=True).as_uri())
    listed = page.locator("table td:nth-child(2)").all_inner_texts()
    assert listed == [entry.name for entry in parti.rank(entries, quick=True)] and HOSTILE in listed
    assert page.locator("table .judged").count() == 6
    assert page.locator("svg").first.locator("circle").count() == 13
    assert page.evaluate("[...document.images].map(image => image.naturalWidth)") == [128] * 12
