import pytest

from tests.answers import run


@pytest.fixture
def opened(browser, tracker, tmp_path):
    """Opens the newest run's report. At the end, it must have logged nothing and asked for nothing."""
    noise = []

    def open_report(**options):
        address = tracker.report(path=tmp_path / "report.html").path.as_uri()
        page = browser.new_page(**options)
        page.on("console", lambda message: noise.append(message.text))
        page.on("pageerror", noise.append)
        page.on("request", lambda request: request.url == address or noise.append(request.url))
        page.goto(address)
        return page

    yield open_report
    assert noise == []


def test_rows_are_filtered_by_kind_and_by_text(tracker, opened):
    run(tracker, range(10)), run(tracker, range(2, 35))
    page = opened()
    rows = page.locator("#rows tbody tr:visible")
    assert page.inner_text("h1") == "Better" and rows.count() == 27
    page.select_option("select", "broken")
    assert rows.count() == 2
    page.select_option("select", "")
    page.fill("input", "ANSWER 3")
    assert rows.count() == 5 and page.inner_text("output") == "5 of 27 shown"


def test_markup_stays_text(tracker, opened, marked_up, markup):
    marked_up(tracker)
    page = opened()
    assert page.locator("img, a").count() == 0 and page.locator("script").count() == 1
    assert page.title().startswith("Better")
    shown = markup.replace("\x1b", "\\x1b")
    assert all(shown in cell for cell in page.locator("#rows tbody tr").first.locator("td").all_inner_texts()[1:])


def test_it_fits_a_phone_and_follows_dark_mode(tracker, opened, marked_up):
    marked_up(tracker)
    backgrounds = set()
    for scheme in ("light", "dark"):
        page = opened(viewport={"width": 360, "height": 700}, color_scheme=scheme)
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        backgrounds.add(page.locator("body").evaluate("body => getComputedStyle(body).backgroundColor"))
    assert len(backgrounds) == 2
