"""Buildings in the studio, in real Chromium. Nothing here depends on what the model has learned."""

import numpy as np
import pytest
from playwright.sync_api import expect

import parti
from parti.buildings.example import box
from parti.buildings.storage import read_volume
from parti.geometry.scene import Scene
from parti.geometry.write import write_scene
from parti.workflows.buildings_storeys import volume_path

SMALL = {"width": 8, "depth": 7, "storeys": 1, "plan": "block", "roof": "flat", "strangeness": 0}
WINDOW = {"width": 940, "height": 560}  # WebGL without a GPU is slow


def press(page, label):
    page.get_by_role("button", name=label, exact=True).click()


def made_by(page, label, steps):
    press(page, label)
    expect(page.locator(".strip button")).to_have_count(steps)
    expect(page.locator(".awaited")).to_have_count(0)


def test_sliders_a_footprint_and_an_assembly_that_is_stopped(study, serve, visit, tmp_path):
    parti.generate(study, "buildings", 1, fixed=SMALL)
    server = serve(study)
    page = visit(f"{server.url}#generate/1", viewport=WINDOW)
    page.wait_for_selector(".frame[data-view=cutaway]")
    with page.expect_download() as download:
        page.get_by_label("Download").select_option(".npz")
    stored = read_volume(volume_path(study, study.designs.get(1)))
    assert np.array_equal(np.load(download.value.path())["labels"], stored.labels)

    press(page, "Assembly")
    expect(page.locator(".drawing")).to_contain_text("Growing tiles")
    drawing = server.studio.sketches.current
    press(page, "Stop")
    expect(page.locator(".drawing")).to_have_text("Draw it")
    while server.studio.sketches.current:
        page.wait_for_timeout(50)
    assert drawing.done < drawing.total

    press(page, "Massing")
    press(page, "Your own form")
    (tmp_path / "block.obj").write_bytes(write_scene(Scene([box((0, 0, 0), (8, 8, 8))]), ".obj"))
    page.get_by_label("Massing model").set_input_files(tmp_path / "block.obj")
    expect(page.locator(".about")).to_contain_text("Your massing is 8")
    (tmp_path / "plot.csv").write_text("x,y\n50000,0\n59000,0\n59000,7000\n50000,7000\n")
    page.get_by_label("Units of the file").select_option("mm")
    page.get_by_label("Footprint").set_input_files(tmp_path / "plot.csv")
    expect(page.locator(".about")).to_contain_text("Your footprint is 9 × 7 m")
    expect(page.get_by_label("width value")).to_have_count(0)
    page.get_by_label("storeys value").fill("1")
    press(page, "Keep this design")
    expect(page.locator("#notices")).to_contain_text("Added 1 design")
    kept = study.designs.get(2)
    assert kept.parameters["storeys"] == 1
    assert read_volume(volume_path(study, kept)).origin[0] == pytest.approx(50, abs=2)


def test_a_building_is_regenerated_in_part_varied_and_blended(study, serve, visit, downloaded):
    parti.generate(study, "buildings", 1, fixed=SMALL)
    url = serve(study).url
    page = visit(f"{url}#design/1")
    expect(page.locator(".stage .tabs button")).to_have_text(
        ["Cutaway", "Outside", "Plan 1", "Section", "3D"]
    )
    press(page, "Regenerate a part")
    page.get_by_label("How many").fill("1")
    plan = page.locator(".region").bounding_box()
    page.mouse.move(plan["x"] + plan["width"] / 2, plan["y"] + plan["height"] - 2)
    page.mouse.down()
    page.mouse.move(plan["x"] + 2, plan["y"] + 2)
    page.mouse.up()
    east = float(page.get_by_label("East", exact=True).input_value())
    made_by(page, "Regenerate", 2)
    before, after = (read_volume(volume_path(study, design)) for design in study.designs.all())
    middle = before.trimmed().origin[0] + before.pitch * len(before.trimmed().labels) / 2
    assert east == pytest.approx(middle, abs=0.2)
    edge = round((east - before.origin[0]) / before.pitch)
    assert np.array_equal(before.labels[edge:], after.labels[edge:])

    page.goto(f"{url}#design/2")
    assert b"\nv " in downloaded(page, "OBJ").read_bytes()
    assert np.array_equal(np.load(downloaded(page, "NPZ"))["labels"], after.labels)
    press(page, "Vary")
    page.get_by_label("How many").fill("1")
    made_by(page, "Make variations", 2)

    page.goto(f"{url}#design/1")
    press(page, "Blend")
    page.get_by_label("Steps between").fill("1")
    names = [design.name for design in study.designs.all()]
    made_by(page, names[2], 3)
    expect(page.locator(".strip .name")).to_have_text([names[0], "50%", names[2]])
    page.get_by_label("Step", exact=True).fill("1")
    expect(page.locator(".series header a")).to_have_text(study.designs.get(4).name)
