"""The studio in real Chromium."""

import shutil
import zipfile

from playwright.sync_api import expect

import parti
from parti.study.records import Draft

HOSTILE = "<img src=x onerror=alert(1)>"


def answered(page, act):
    """Do something to the ballot, and wait for another."""
    page.wait_for_selector(".card")
    before = page.get_attribute(".cards", "data-ballot")
    act()
    expect(page.locator(".cards")).not_to_have_attribute("data-ballot", before)


def test_the_main_job_needs_no_terminal(study, serve, visit, downloaded, tmp_path, picture):
    for seed in range(12):
        picture(tmp_path / "renders" / f"option {seed}.png", seed)
    (tmp_path / "renders" / "broken.jpg").write_bytes(b"no")
    page = visit(serve(study).url)
    page.get_by_label("Choose files").set_input_files(
        shutil.make_archive(tmp_path / "z", "zip", tmp_path / "renders")
    )
    expect(page.locator(".notice.bad")).to_contain_text("broken.jpg")
    page.get_by_role("button", name="Close").click()
    page.get_by_label("Criterion's name").fill("Calm")
    page.get_by_label("Question").fill("Which feels calmest?")
    page.get_by_role("button", name="Add a criterion").click()
    expect(page.get_by_label("Criterion", exact=True)).to_have_value("Calm")
    page.get_by_role("link", name="Start picking").click()
    expect(page.locator(".ballot h1")).to_have_text("Which feels calmest?")
    for key in "25un":
        answered(page, lambda key=key: page.keyboard.press(key))
    page.locator(".enlarge").nth(3).click()
    answered(page, page.get_by_role("button", name="Pick this one").click)
    assert [[pick.shown.index(id_) for id_ in pick.picked] for pick in study.votes.picks("Calm")] == [
        [1],
        [],
        [3],
    ]

    page.get_by_role("link", name="Map", exact=True).click()
    expect(page.locator(".learned")).to_contain_text("Learned from 3 picks")
    page.get_by_role("button", name="3D").click()
    page.get_by_role("link", name="Study", exact=True).click()
    assert "option 11" in downloaded(page, "Report").read_text(encoding="utf-8")
    assert {"data.csv", "option_3.png", "jury/picks.csv"} <= set(
        zipfile.ZipFile(downloaded(page, "Design Explorer")).namelist()
    )


def test_dropped_files_are_sorted_into_designs_and_picks(study, serve, visit):
    page = visit(serve(study).url)
    page.wait_for_selector(".dropzone")
    files = {"rows.csv": "name,in:x\na,1\nb,2\n", "back.csv": "juror,shown,picked\nj,a|b,b\n"}
    dropped = page.evaluate_handle(
        """files => {
            const transfer = new DataTransfer();
            for (const [name, text] of Object.entries(files)) transfer.items.add(new File([text], name));
            return transfer;
        }""",
        files,
    )
    page.dispatch_event("body", "drop", {"dataTransfer": dropped})
    expect(page.locator("#notices")).to_contain_text("New picks from back.csv: 1")
    assert [entry.name for entry in parti.rank(study)] == ["b", "a"]


def test_browsing_brushes_marks_and_compares(tabled, serve, visit):
    tabled.designs.add(Draft(HOSTILE, parameters={"height": -1.0, HOSTILE: HOSTILE}))
    page = visit(f"{serve(tabled).url}#browse")
    page.get_by_role("button", name="Parallel coordinates").click()
    box = page.locator(".parallel canvas").bounding_box()
    page.wait_for_timeout(200)
    page.mouse.move(box["x"] + 64, box["y"] + 30)  # the first axis, from above its top to its middle
    page.mouse.down()
    page.mouse.move(box["x"] + 64, box["y"] + 48 + (box["height"] - 74) / 2, steps=3)
    page.mouse.up()
    expect(page.locator(".count")).to_have_text("31 of 61 designs")
    assert set(page.locator(".tile .name[title]").all_inner_texts()) == {f"d{n}" for n in range(29, 60)}

    page.get_by_role("button", name="Pareto").click()
    page.wait_for_selector(".pareto canvas")
    lightest = min(tabled.designs.all()[:60], key=lambda design: design.measures["steel"])
    expect(page.locator(".tile .name[title]").last).to_have_text(lightest.name)

    page.get_by_role("button", name="Gallery").click()
    expect(page.locator(".count")).to_have_text("61 designs")
    page.get_by_label("Favourite").nth(0).click()
    page.get_by_label("Dismiss").nth(1).click()
    expect(page.locator(".tile.dismissed")).to_have_count(1)
    assert sorted(tabled.designs.marks().values()) == ["dismissed", "favourite"]
    page.get_by_label("Compare").nth(0).check()
    page.get_by_placeholder("Find by name").fill("onerror")
    page.get_by_label("Compare").check()
    page.get_by_role("link", name="Compare 2").click()
    expect(page.locator(".columns h2").last).to_have_text(HOSTILE)


def test_a_dot_on_the_map_opens_its_design(tabled, serve, visit):
    page = visit(f"{serve(tabled).url}#map")
    page.wait_for_selector(".map canvas")
    page.wait_for_timeout(200)
    survey = page.evaluate("fetch('/api/survey').then(response => response.json())")
    box = page.locator(".map canvas").bounding_box()
    place = survey["x"].index(min(survey["x"]))
    along = (survey["y"][place] - min(survey["y"])) / (max(survey["y"]) - min(survey["y"])) - 0.5
    page.mouse.click(box["x"] + 99, box["y"] + box["height"] / 2 - 12 - (box["height"] - 130) * along)
    expect(page.locator("h1")).to_have_text(survey["name"][place])


def test_a_juror_picks_a_round_on_a_phone(pictured, serve, visit):
    server = serve(pictured, share=True)
    page = visit(f"{server.url}#jury")
    page.get_by_label("Juror's name").fill(HOSTILE)
    page.get_by_role("button", name="Add a juror").click()
    page.get_by_label("Showings of each").fill("1")
    page.get_by_role("button", name="Open a round").click()
    page.wait_for_selector(".round")
    page.get_by_role("button", name="Link and QR code").click()
    token = page.locator("dialog a").inner_text().split("/")[-2]
    page.keyboard.press("Escape")

    size = {"width": 390, "height": 780}
    phone = visit(
        f"http://127.0.0.1:{server.juror_port}/{token}/", viewport=size, is_mobile=True, has_touch=True
    )
    answered(phone, phone.get_by_role("button", name="Stand aside").first.tap)
    last = phone.locator(".card").last.bounding_box()
    assert last["x"] + last["width"] <= size["width"] and last["y"] + last["height"] <= size["height"]
    for _ in range(3):
        answered(phone, phone.locator(".face").last.tap)
    expect(phone.locator("h1")).to_contain_text("last ballot")
    expect(page.locator(".round")).to_contain_text("3 of 3")
    page.get_by_role("button", name="Next round with the best").click()
    expect(phone.locator(".progress")).to_contain_text("Round 2")


def test_sliders_drive_a_live_frame_that_can_be_kept(study, serve, visit, downloaded):
    parti.generate(study, "frames", 2)
    ballot = parti.next_ballot(study, "a")
    parti.answer(study, "a", ballot.id, ballot.shown[:1])
    page = visit(f"{serve(study).url}#design/1", viewport={"width": 1000, "height": 560})
    page.get_by_role("button", name="3D forces").click()
    expect(page.locator(".viewer")).to_contain_text("tension")
    whole = page.locator(".viewer canvas").screenshot()
    page.get_by_label("Section").fill("0.4")
    assert page.locator(".viewer canvas").screenshot() != whole
    assert b"SECTION" in downloaded(page, "DXF").read_bytes()

    page.get_by_role("link", name="Open in sliders").click()
    expect(page.locator(".figures")).to_contain_text("of the study")
    steel = page.locator(".figure", has_text="steel")
    before = steel.text_content()
    page.get_by_label("depth value").fill("1.1")
    expect(steel).not_to_have_text(before)
    page.get_by_role("button", name="Keep this design").click()
    expect(page.locator("#notices")).to_contain_text("Added 1 design")
    first, _, kept = study.designs.all()
    assert kept.parameters == first.parameters | {"depth": 1.1}


def test_an_imported_study_gets_rows_to_run_next(tabled, serve, visit, downloaded):
    page = visit(f"{serve(tabled).url}#suggest")
    page.get_by_role("button", name="Add a limit").click()
    page.get_by_label("Bound").fill("25")
    page.get_by_role("button", name="Suggest").click()
    rows = downloaded(page, "Download the rows").read_text(encoding="utf-8-sig").splitlines()
    assert rows[0] == "in:height,in:width,in:facing" and len(rows) == 7
    assert all(sum(map(float, row.split(",")[:2])) < 25.5 for row in rows[1:])
