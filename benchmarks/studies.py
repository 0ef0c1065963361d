"""The main loop on large studies, through Python, the command line and the studio. Picks are simulated."""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx
import numpy as np
import psutil
from PIL import Image
from playwright.sync_api import sync_playwright

import parti
from benchmarks.common import show
from parti.formats.pictures import encode
from parti.images import embedding, quick
from parti.study.records import Draft

PARTI = [sys.executable, "-m", "parti"]


def command(*arguments):
    """Wall time, and peak memory in MB."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen([*PARTI, *map(str, arguments)], stdout=subprocess.DEVNULL)
    while process.poll() is None:
        peak = max(peak, process.memory_info().rss)
        time.sleep(0.01)
    assert process.returncode == 0
    return time.perf_counter() - start, peak / 1e6


def write_tables(folder, count, picks):
    rng = np.random.default_rng(count)
    inputs = rng.uniform(size=(count, 12))
    values = np.hstack([inputs, np.tanh(inputs @ rng.normal(size=(12, 8)) / 2)]).round(4)
    headings = ["name", *(f"in:p{n}" for n in range(12)), *(f"out:m{n}" for n in range(8))]
    lines = (f"d{row},{','.join(map(str, cells))}" for row, cells in enumerate(values.tolist()))
    (folder / "designs.csv").write_text("\n".join([",".join(headings), *lines]))
    liking = 6 * inputs[:, 0] - 16 * (inputs[:, 1] - 0.5) ** 2 + 3 * values[:, 12]
    lines = ["juror,shown,picked"]
    for number in range(picks):
        shown = rng.choice(count, 6, replace=False)
        winner = shown[(liking[shown] + rng.gumbel(size=6)).argmax()]
        lines.append(f"j{number % 5},{'|'.join(f'd{row}' for row in shown)},d{winner}")
    (folder / "picks.csv").write_text("\n".join(lines))
    return values


def add_pictures(folder, values):
    """Give each row a tiny picture of its own, with made-up measures and embedding of the real sizes."""
    rng = np.random.default_rng(0)
    mixing = rng.normal(size=(40, embedding.WIDTH)).astype(np.float32)
    names = [measure.name for measure in quick.MEASURES]
    jpeg = encode(Image.effect_mandelbrot((160, 120), (-2, -1, 1, 1), 20).convert("RGB"), "jpeg", 30)
    with parti.Study(folder, create=True) as study, study.transaction():
        for start in range(0, len(values), 2000):
            rows = values[start : start + 2000]
            vectors = np.hstack([rows, rng.normal(size=rows.shape) / 3]).astype(np.float32) @ mixing
            for row, vector in enumerate(vectors, start):
                picture = study.put(jpeg + str(row).encode(), ".jpg")
                study.designs.add(Draft(f"d{row}", [picture]))
                study.measured.save(
                    picture, "quick", quick.VERSION, dict(zip(names, vector.tolist(), strict=False))
                )
                study.measured.save_embedding(picture, embedding.VERSION, vector)


def ballot_times(pick):
    times = []
    for _ in range(21):
        start = time.perf_counter()
        pick()
        times.append(1000 * (time.perf_counter() - start))
    return np.median(times[1:])


def in_python(folder):
    with parti.Study(folder) as study:
        ballots = [parti.next_ballot(study, "j0")]

        def pick():
            parti.answer(study, "j0", ballots[-1].id, [max(ballots[-1].shown)])
            ballots.append(parti.next_ballot(study, "j0"))

        return ballot_times(pick)


def in_studio(folder):
    arguments = [*PARTI, "studio", str(folder), "--no-browser", "--port", "0"]
    with (
        psutil.Popen(arguments, stdout=subprocess.PIPE, text=True) as server,
        sync_playwright() as playwright,
    ):
        url = next(word for word in server.stdout.readline().split() if word.startswith("http"))
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_default_timeout(120_000)

        def until(action, selector):
            start = time.perf_counter()
            action()
            page.wait_for_selector(selector)
            page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
            return time.perf_counter() - start

        map_opens = until(lambda: page.goto(f"{url}#map"), ".map canvas")
        page.wait_for_selector(".learned p:not(.soft)")
        frame = page.evaluate("""async () => {
            const start = performance.now();
            for (let step = 0; step < 20; step++) {
                const wheel = new WheelEvent("wheel", { deltaY: step % 2 ? 20 : -20 });
                document.querySelector("canvas").dispatchEvent(wheel);
                await new Promise(requestAnimationFrame);
            }
            return (performance.now() - start) / 20;
        }""")
        gallery = until(lambda: page.click("nav >> text=Browse"), ".tile")
        page.close()
        with httpx.Client(
            base_url=f"{url}api/pick/", params={"juror": "j1"}, trust_env=False, timeout=120
        ) as client:
            ballots = [client.post("next", json={}).json()]

            def pick():
                client.post(
                    f"{ballots[-1]['id']}/answer", json={"places": [len(ballots) % 6]}
                ).raise_for_status()
                ballots.append(client.post("next", json={}).json())

            ballot = ballot_times(pick)
        memory = server.memory_info().rss / 1e6
        server.kill()
    return ballot, map_opens, frame, gallery, memory


def run(count, picks):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        values, study = write_tables(folder, count, picks), folder / "study"
        adding = command("add", folder / "plain", folder / "designs.csv")[0]
        add_pictures(study, values)
        command("add", study, folder / "designs.csv")
        importing = command("picks", study, folder / "picks.csv")[0]
        return [adding, importing, *command("rank", study, "--json"), in_python(study), *in_studio(study)]


def main():
    sizes = json.loads(sys.argv[1]) if sys.argv[1:] else [[10_000, 100], [10_000, 2_000], [100_000, 1_000]]
    names = [
        "`parti add` of the table, s",
        "`parti picks`, s",
        "`parti rank`, s",
        "`parti rank`, peak MB",
        "Pick and next ballot in Python, ms",
        "Pick and next ballot over HTTP, ms",
        "Map opens in a new studio, s",
        "Map redraws, ms",
        "Gallery opens, s",
        "Studio's memory, MB",
    ]
    columns = [[f"{value:,.0f}" if value >= 20 else f"{value:.2f}" for value in run(*size)] for size in sizes]
    headings = ["", *(f"{count:,} designs, {picks:,} picks" for count, picks in sizes)]
    show("Large studies", headings, list(zip(names, *columns, strict=True)))


if __name__ == "__main__":
    main()
