"""What a user waits for on the command line and in the browser."""

import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import psutil

from benchmarks.driving import APP, Tab, chromium, serving
from benchmarks.timing import Row, python_seconds, timed
from benchmarks.workloads import PAPER_GENES, screen_files, workload
from dependence.examples import HOME

_SIZES = ((PAPER_GENES, 20), (PAPER_GENES, 604), (1000, 6040))

# Resolves, in milliseconds from the next click or key, once the charts have new data on screen.
_WATCH = """(charts) => {
    const data = (at) => [...document.querySelectorAll('.js-plotly-plot')].at(at)?._fullData;
    const digest = (t) => [t.x?.[0], t.x?.[1], t.x?.length, t.text?.[0], t.text?.[3]];
    const print = (at) => JSON.stringify(data(at)?.map(digest));
    const before = charts.map(print);
    let start;
    for (const kind of ['pointerdown', 'keydown'])
        addEventListener(kind, () => (start ??= performance.now()), { capture: true, once: true });
    window.redrawn = new Promise((done) => {
        const look = () => charts.every((at, i) => data(at) && print(at) !== before[i])
            ? requestAnimationFrame(() => done(performance.now() - start))
            : requestAnimationFrame(look);
        look();
        setTimeout(() => done(NaN), 10000);
    });
}"""


def commands() -> Iterator[Row]:
    """Whole commands: starting, reading, testing, describing and writing."""
    yield {"Command": "`--help`", "Seconds": python_seconds("-m", "dependence", "--help")}
    with tempfile.TemporaryDirectory() as folder:
        warm = "from dependence.warmup import warm_up; warm_up()"
        for label in (
            "Compiling every kernel, at the first start",
            "Loading them, at later starts",
        ):
            yield {"Command": label, "Seconds": python_seconds("-c", warm, NUMBA_CACHE_DIR=folder)}
        out = f"--out={folder}/out.tsv"
        screen = ("-m", "dependence", "screen", "--target=group", out)
        for genes, samples in _SIZES:
            values, sheet = screen_files(*workload(genes, samples), Path(folder))
            seconds = python_seconds(*screen, values, f"--samples={sheet}")
            yield {"Command": f"`screen`, {genes:,} × {samples:,}", "Seconds": seconds}
        names = {"genotypes": "genotypes.tsv.gz", "expression": "expression.tsv.gz"}
        names |= {"snp-map": "snp_to_gene.tsv", "gene-sets": "gene_sets.gmt"}
        files = [f"--{flag}={HOME}/assets/examples/geuvadis/{name}" for flag, name in names.items()]
        yield {
            "Command": "`pathways`, GEUVADIS",
            "Seconds": python_seconds("-m", "dependence", "pathways", *files, out),
        }


def _redraw(tab: Tab, charts: list[int], act: Callable[[int], object]) -> float:
    """The median seconds from an action to new charts."""
    times = []
    for turn in range(7):
        tab.page.evaluate(_WATCH, charts)
        act(turn)
        times.append(tab.page.evaluate("window.redrawn") / 1000)
        tab.settle()
    return float(np.nanmedian(times))


def browser() -> Iterator[Row]:
    bare = [sys.executable, "-m", "streamlit", "run", str(Path(__file__).with_name("bare_page.py"))]
    bare += [
        "--server.headless=true",
        "--server.address=127.0.0.1",
        "--browser.gatherUsageStats=false",
    ]
    with chromium() as launched, tempfile.TemporaryDirectory() as folder:
        with serving([*bare, "--server.port"], cwd=Path(folder)) as server:
            tab = Tab(launched, server.url)
            yardstick = _redraw(tab, [0], lambda _: tab.find("slider", "Seed").press("ArrowRight"))
            tab.page.close()

        def row(action: str, seconds: float, is_redraw: bool = False) -> Row:
            ratio = f"{seconds / yardstick:.1f}×" if is_redraw else ""
            return {"In the browser": action, "Seconds": seconds, "Against the bare page": ratio}

        yield row("A bare page redraws one chart", yardstick, True)
        for label, env in (("first", {"NUMBA_CACHE_DIR": folder}), ("later", {})):
            start = time.perf_counter()
            with serving(APP, None, **env) as server:
                Tab(launched, server.url).page.close()
                yield row(
                    f"From the command to the Start page, {label} start",
                    time.perf_counter() - start,
                )
        with serving() as server:
            tab = Tab(launched, f"{server.url}/learn", height=1000)
            tab.page.wait_for_timeout(3000)
            slide = _redraw(
                tab, [0, 1], lambda _: tab.find("slider", "Samples").press("ArrowRight")
            )
            yield row("A playground slider, with every verdict", slide, True)
            for genes, samples in _SIZES:
                size = f"{genes:,} × {samples:,}"
                yield row(
                    f"Upload and summarise, {size}",
                    timed(
                        partial(tab.load, *screen_files(*workload(genes, samples), Path(folder)))
                    ),
                )
                tab.go("Screen")
                yield row(f"Screen, {size}", timed(partial(tab.click, "Run screen")))
                yield row(
                    f"Click a gene, {size}",
                    _redraw(tab, [1], lambda turn: tab.click_row(turn)),
                    True,
                )
                if samples == 604:
                    tab.go("Gene")
                    yield row(
                        "Step to the next gene",
                        _redraw(tab, [0], lambda _: tab.find("button", "Next").click()),
                        True,
                    )
                    tab.go("Gallery")
                    yield row(
                        "A gallery of 24 genes",
                        _redraw(tab, [0], lambda _: tab.find("button", "Next").click()),
                        True,
                    )
            sizes = []
            for _ in range(20):
                tab.go("Start")
                tab.click("Screen these genes")
                sizes.append(psutil.Process(server.pid).memory_info().rss / 2**20)
            after = ", ".join(f"{sizes[runs - 1]:.0f}" for runs in (5, 10, 20))
            yield {"In the browser": f"The server's MB after 5, 10 and 20 more runs: {after}"}
