"""The pictures of buildings and gardens in docs/studio.md, taken in Chromium."""

import shutil
import tempfile
import threading
from pathlib import Path

from playwright.sync_api import sync_playwright

import parti
from parti.studio.server import Server
from parti.workflows.buildings_edit import blend_buildings

PICTURES = Path(__file__).resolve().parents[1] / "docs" / "pictures"
SEEDED = "let state = 7; Math.random = () => (state = (state * 16807) % 2147483647) / 2147483647;"
ENDS = ({"storeys": 2, "plan": "block", "roof": "gable"}, {"storeys": 3, "plan": "ell", "roof": "flat"})


def blended(study):
    """The ids of two buildings, with three steps of their blend between them."""
    ends = [
        parti.generate(study, "buildings", 1, seed, fixed=fixed).new[0] for seed, fixed in enumerate(ENDS)
    ]
    return [ends[0], *blend_buildings(study, *(study.designs.get(id_).name for id_ in ends), 3).new, ends[1]]


def photograph(url, ids):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(
            viewport={"width": 1440, "height": 860}
        )
        page.set_default_timeout(600_000)
        page.add_init_script(SEEDED)

        def save(name):
            page.wait_for_function("() => [...document.images].every((image) => image.complete)")
            page.mouse.move(0, 0)
            page.screenshot(path=PICTURES / name, quality=82, animations="disabled")

        page.goto(f"{url}#strip/blend/{','.join(map(str, ids))}")
        page.get_by_role("button", name="50%").click()
        page.wait_for_timeout(3000)
        save("studio-blend.jpg")
        page.goto(f"{url}#generate/gardens")
        page.get_by_role("button", name="Picture", exact=True).click()
        page.wait_for_selector(".frame[data-view='.png']")
        save("studio-garden.jpg")


def main():
    with (
        tempfile.TemporaryDirectory() as folder,
        parti.Study(Path(folder) / "Riverside", create=True) as study,
        Server(study, 0) as server,
    ):
        ids = blended(study)
        serving = threading.Thread(target=server.run)
        serving.start()
        try:
            photograph(server.url, ids)
        finally:
            server.stop()
            serving.join()


if __name__ == "__main__":
    main()
