"""A garden's brief in the studio, in real Chromium."""

import orjson
from playwright.sync_api import expect

from parti.gardens.scenery import outputs

MARKUP = "<img src=x onerror=alert(1)>"


def test_a_brief_is_read_corrected_previewed_and_varied(study, serve, visit, downloaded, monkeypatch):
    monkeypatch.setattr(outputs, "WIDTH", 96)
    page = visit(f"{serve(study).url}#generate/gardens")
    brief, reading = page.get_by_label("Brief"), page.locator(".reading")
    expect(reading.get_by_label("Building", exact=True)).to_have_value("ting_hexagonal")
    brief.fill("How do I file my tax return?")
    brief.press("Enter")
    expect(reading.locator("select")).to_have_count(0)
    expect(reading).to_contain_text("garden")

    text = f"秋天的亭子，有竹子和假山，不要桥 {MARKUP}"
    brief.fill(text)
    brief.press("Enter")
    expect(reading.locator(".warning").first).to_contain_text("Ambiguous")
    expect(reading.get_by_label("Season")).to_have_value("autumn")
    reading.get_by_label("Building", exact=True).select_option("ting_round")
    expect(reading).not_to_contain_text("Ambiguous")
    reading.get_by_role("button", name="bamboo").click()
    expect(reading).not_to_contain_text("bamboo 竹 ×")
    reading.get_by_text("Prompt and LoRA plan").click()
    expect(reading.locator(".prompt").first).to_contain_text("round pavilion")
    expect(reading.locator("table")).to_contain_text("ting_round")
    page.wait_for_selector(".frame[data-view='.preview.png']")
    page.wait_for_function("() => document.querySelector('.frame img').naturalWidth > 100")
    with page.expect_download() as download:
        page.get_by_label("Download").select_option(".svg")
    assert b"<svg" in download.value.path().read_bytes()

    page.get_by_label("How many").fill("1")
    page.get_by_role("button", name="Add variations").click()
    page.locator(".series header a").click()
    (garden,) = study.designs.all()
    assert {
        "category": "ting_round",
        "season": "autumn",
        "crossing": "none",
    }.items() <= garden.parameters.items()
    assert "bamboo" not in orjson.loads(garden.origin.setting)["wanted"]
    assert downloaded(page, "Plan and elevation").read_bytes().count(b"<svg") == 1
    page.get_by_role("link", name="Open in sliders").click()
    expect(brief).to_have_value(text)
