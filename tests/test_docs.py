"""The manual's examples run, and its links and commands exist."""

import contextlib
import re
import shutil
import subprocess
import sys

import pytest

from tests.tickets import ROOT
from tracking.cli import main

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
EXAMPLE = re.compile(r"^```python\n(.*?)^```$", re.M | re.S)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if EXAMPLE.search(page.read_text())], ids=lambda page: page.name
)
def test_the_examples_of_a_page_run(page, tmp_path, empty_database):
    folder = shutil.copytree(ROOT / "experiments/quickstart", tmp_path / "page", ignore=shutil.ignore_patterns("ml*"))
    shutil.copy(empty_database, folder)
    (folder / "page.py").write_text("\n".join(EXAMPLE.findall(page.read_text())) + "\nprint('reached the end')\n")
    done = subprocess.run([sys.executable, "page.py"], cwd=folder, capture_output=True, text=True)
    assert done.stdout.endswith("reached the end\n"), done.stderr


@pytest.mark.parametrize(
    "page", [*PAGES, *ROOT.glob("experiments/*/README.md")], ids=lambda page: str(page.relative_to(ROOT))
)
def test_links_lead_somewhere(page):
    text = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_readme_lists_every_page_and_the_reference_every_command():
    readme, reference = (ROOT / "README.md").read_text(), (ROOT / "docs/cli.md").read_text()
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []
    with contextlib.closing(main.make_context("tracking", ["runs"])) as context:
        assert [name for name in main.list_commands(context) if f"`tracking {name}" not in reference] == []
