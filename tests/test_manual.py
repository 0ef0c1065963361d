import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_commands_exist(parti, page):
    text = page.read_text(encoding="utf-8")
    links = re.findall(r"\]\((?!http)([^)#]+)", text)
    assert [link for link in links if not (page.parent / link).exists()] == []
    for command in set(
        re.findall(r"^parti ((?:(?:jury|frames|paper|images|buildings|gardens) )?[a-z]+)", text, re.MULTILINE)
    ):
        assert "Usage" in parti(*command.split(), "--help").stdout


def test_the_python_example_runs(tmp_path, monkeypatch, capsys):
    (example,) = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs" / "studies.md").read_text("utf-8"), re.DOTALL
    )
    monkeypatch.chdir(tmp_path)
    exec(example, {})
    assert "Learned from 8 picks" in capsys.readouterr().out
    assert "28 designs" in (tmp_path / "roofs.html").read_text(encoding="utf-8")
