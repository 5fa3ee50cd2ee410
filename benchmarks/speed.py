"""Time every method and study beside its peer, through Python, the command line and the browser.

It needs the `benchmark` extra, and Linux. Name sections to run only those.
"""

import argparse
import multiprocessing
import resource
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
import psutil
from hyppo.independence import Dcorr
from skbio.stats.distance import mantel

import dependence as dep
from benchmarks import interfaces, peers
from benchmarks.markdown import print_table
from benchmarks.workloads import (
    BINARY_METHODS,
    PAPER_GENES,
    TARGET_KINDS,
    pathway_workload,
    workload,
)
from dependence.methods.table import METHODS
from dependence.studies.presets import PRESETS
from dependence.warmup import warm_up

Row = dict[str, Any]

_GENE_KINDS = ("dense", "sparse", "missing")
_GENES = {20: 5000, 604: 5000, 6040: 1000}
_FEWER_GENES = {604: 300, 6040: 4}  # for HSIC and HHG, which cost a hundred times as much
_LIMIT_SECONDS = 45


def measured(work: Callable[[], object], limit: float | None = None) -> tuple[float, float]:
    """Seconds, and the peak MB beyond the input. A forked process keeps each peak its own."""
    receiver, sender = multiprocessing.Pipe(duplex=False)

    def child() -> None:
        before, seconds = psutil.Process().memory_info().rss / 2**20, interfaces.timed(work)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        # Quick work would mostly time the new process's first touch of its memory.
        seconds = min(seconds, best_of(2, work)) if seconds < 1 else seconds
        sender.send((seconds, max(peak - before, 0.0)))

    process = multiprocessing.get_context("fork").Process(target=child)
    process.start()
    sender.close()
    found = receiver.recv() if receiver.poll(limit) else (np.inf, np.nan)
    process.kill()
    return found


def best_of(count: int, work: Callable[[], object]) -> float:
    return min(interfaces.timed(work) for _ in range(count))


def _row(work: str, seconds: float, peer: str, peer_seconds: float, memory: float = np.nan) -> Row:
    times = {"Seconds": f"{seconds:.3g}", "Peer": peer, "Peer's seconds": f"{peer_seconds:,.5g}"}
    return {
        "Work": work,
        **times,
        "Faster by": f"{peer_seconds / seconds:,.1f}×",
        "MB": f"{memory:.0f}",
    }


def paper() -> Iterator[Row]:
    """The paper-size matrix. HSIC and HHG take their time from a tenth of its genes."""
    for kind, methods in (("dense", BINARY_METHODS), ("sparse", ("bnnpt", "knnauc", "dcor"))):
        matrix, target = workload(PAPER_GENES, 604, kind)
        for name in methods:
            step = 10 if name in ("hsic", "hhg") else 1
            seconds, memory = measured(partial(dep.screen, matrix[::step], target, methods=name))
            peer = peers.seconds_per_gene(name, matrix, target) * len(matrix)
            label = METHODS[name].label + ", 70% zeros" * (kind == "sparse")
            yield _row(label, seconds * step, peers.NAMES[peers.peer_of(name)], peer, memory)


def studies() -> Iterator[Row]:
    matrix, target = workload(PAPER_GENES, 604)
    plain = measured(partial(dep.screen, matrix, target, methods="bnnpt"))[0]
    within = measured(
        partial(dep.screen, matrix, target, methods="bnnpt", strata=np.arange(604) % 3)
    )
    yield _row("BNNPT screen within three strata", within[0], "the plain screen", plain, within[1])

    rng = np.random.default_rng(0)
    dx, dy = (dep.distance(rng.normal(size=(499, 20)), "euclidean") for _ in range(2))
    peer = best_of(7, partial(mantel, dx, dy, permutations=999))
    for label, test in (
        ("Mantel, n = 499, 999 permutations", partial(dep.mantel, dx, dy, permutations=999)),
        ("GRV, n = 499, by Pearson III", partial(dep.grv, dx, dy, permutations=0)),
    ):
        yield _row(label, best_of(7, test), "scikit-bio's Mantel", peer)
    seconds, memory = measured(partial(dep.pathways, *pathway_workload(479, 499)))
    yield _row("479 pathways × 40 distances, n = 499", seconds, "479 of those", 479 * peer, memory)

    x, y = dep.Scenario("sine").draw(1, rng)
    peer = best_of(4, partial(Dcorr().test, x[0], y[0], reps=1000, auto=False))
    seconds, memory = measured(partial(PRESETS["bnnpt"].run, datasets=1000))
    yield _row("BNNPT paper's power study", seconds, "hyppo dCor on a tenth", 900 * peer, memory)


def grid(sizes: list[int], every_cell: bool) -> Iterator[Row]:
    """How many times faster than its peer each method is, at each size and kind of data."""
    kinds = list((product if every_cell else zip)(TARGET_KINDS, _GENE_KINDS))
    for n, (target_kind, gene_kind) in product(sizes, kinds):
        matrix, target = workload(_GENES[n], n, gene_kind, target_kind, seed=7)
        peer = cache(partial(peers.seconds_per_gene, matrix=matrix, target=target))
        row: Row = {"n": n, "Target": target_kind, "Genes": gene_kind}
        for name, method in METHODS.items():
            if target_kind in method.targets:
                part = matrix[: _FEWER_GENES.get(n) if name in ("hsic", "hhg") else None]
                seconds = measured(partial(dep.screen, part, target, methods=name), _LIMIT_SECONDS)[
                    0
                ]
                ratio = peer(peers.peer_of(name)) * len(part) / min(seconds, _LIMIT_SECONDS)
                row[name] = "<" * (seconds == np.inf) + f"{ratio:,.{int(ratio < 10)}f}"
        yield row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    names = ("paper", "studies", "grid", "commands", "browser")
    parser.add_argument("sections", nargs="*", help=f"any of: {', '.join(names)}")
    parser.add_argument("--sizes", nargs="+", type=int, choices=_GENES, default=list(_GENES))
    parser.add_argument(
        "--every-cell", action="store_true", help="cross all targets with all genes"
    )
    options = parser.parse_args()
    cells = partial(grid, options.sizes, options.every_cell)
    sections: dict[str, Any] = dict(
        zip(names, (paper, studies, cells, interfaces.commands, interfaces.browser), strict=True)
    )
    warm_up()
    for name in options.sections or sections:
        print_table(pd.DataFrame(sections[name]()))


if __name__ == "__main__":
    main()
