import re
from pathlib import Path

from PySide6.QtCore import QUrl

from desktop_app.gui.manual import Manual, slug
from tests.gui.cases import command

ROOT = Path(__file__).parents[2]
PAGES = list((ROOT / "docs").glob("*.md"))


def test_every_link_and_picture_leads_somewhere():
    for page in (*PAGES, ROOT / "README.md"):
        for name, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
            target = page.parent / (name or page.name)
            assert target.is_file(), (page.name, name)
            if anchor:
                headings = re.findall("^#+ (.*)", target.read_text(encoding="utf-8"), re.M)
                assert anchor in map(slug, headings), (page.name, name, anchor)


def test_it_lists_every_page_and_follows_a_link_to_its_heading(window, qtbot):
    command(window, "Manual")
    (manual,) = window.findChildren(Manual)
    assert manual.contents.count() == len(PAGES)
    manual.page.setSource(QUrl("recipes.md#selection"))
    assert manual.contents.currentItem().text() == "Recipes"
    qtbot.waitUntil(lambda: manual.page.verticalScrollBar().value() > 0)
    manual.search.setText("scored once")
    manual.search.returnPressed.emit()
    assert manual.page.textCursor().selectedText() == "scored once"
