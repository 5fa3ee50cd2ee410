"""Time every method and study beside its peer, through Python, the command line and the browser.

It needs the `benchmark` extra, Chromium and Linux, and takes about two hours. Name sections to run
only those.
"""

import argparse
from collections.abc import Callable, Iterator
from functools import partial

import dependence as dep
from benchmarks import grid, interfaces, peers, studies
from benchmarks.markdown import print_rows
from benchmarks.timing import Row, measured, ratio_text
from benchmarks.workloads import BINARY_METHODS, PAPER_GENES, workload
from dependence.methods.table import METHODS
from dependence.warmup import warm_up


def paper() -> Iterator[Row]:
    """The paper-size matrix. HHG takes its time from a tenth of the genes."""
    for kind, methods in (("dense", BINARY_METHODS), ("sparse", ("bnnpt", "knnauc", "dcor"))):
        matrix, target = workload(PAPER_GENES, 604, kind)
        for name in methods:
            step = 10 if name == "hhg" else 1
            seconds, memory = measured(partial(dep.screen, matrix[::step], target, methods=name))
            peer = peers.seconds_per_gene(name, matrix, target) * len(matrix)
            yield {
                "Method": METHODS[name].label + ", 70% zeros" * (kind == "sparse"),
                "Seconds": f"{seconds * step:.3g}",
                "Peer": peers.NAMES[peers.peer_of(name)],
                "Peer's seconds": f"{peer:.3g}" if peer < 100 else f"{peer:,.0f}",
                "Faster by": ratio_text(peer, seconds * step),
                "MB": f"{memory:.0f}",
            }


SECTIONS: dict[str, Callable[[list[int]], Iterator[Row]]] = {
    "paper": lambda _: paper(),
    "studies": studies.against_peers,
    "grid": grid.against_peers,
    "grid-interfaces": grid.through_interfaces,
    "study-interfaces": studies.through_interfaces,
    "commands": lambda _: interfaces.commands(),
    "browser": lambda _: interfaces.browser(),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"any of: {', '.join(SECTIONS)}")
    sizes = list(grid.GENES)
    parser.add_argument("--sizes", nargs="+", type=int, choices=sizes, default=sizes)
    options = parser.parse_args()
    warm_up()
    for name in options.sections or SECTIONS:
        print_rows(SECTIONS[name](options.sizes))


if __name__ == "__main__":
    main()
