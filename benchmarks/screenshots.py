"""Take the pictures of the dashboard that the docs show."""

from pathlib import Path

from benchmarks.driving import Tab, chromium, serving

IMAGES = Path(__file__).parents[1] / "docs" / "images"


def take(tab: Tab, name: str, height: int) -> None:
    tab.page.set_viewport_size({"width": 1366, "height": height})
    tab.page.mouse.move(0, 0)
    tab.settle()
    tab.page.screenshot(path=IMAGES / f"{name}.png")


def main() -> None:
    with chromium() as browser, serving() as server:
        tab = Tab(browser, server.url)
        tab.click("Screen these genes")
        take(tab, "screen", 800)
        for page, height in (("Gene", 1280), ("Gallery", 680), ("Learn", 680)):
            tab.go(page)
            take(tab, page.lower(), height)
        tab.go("Start")
        tab.click("Test these pathways")
        take(tab, "pathways", 1080)


if __name__ == "__main__":
    main()
