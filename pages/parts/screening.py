"""Choose a screen's methods, and start it."""

from functools import partial
from typing import Any

import streamlit as st

from dependence.data.wording import duration_text, listed
from dependence.methods.batch import Kind
from dependence.methods.table import METHODS
from dependence.runner import Progress, Runner
from dependence.studies.analysis import Analysis, Prepared
from dependence.studies.estimate import LONG_RUN_SECONDS, estimate_seconds
from dependence.studies.gene import Gene
from pages.parts import pickers, show
from pages.parts.workspace import Workspace


def target_kind(workspace: Workspace) -> Kind:
    kinds: tuple[Kind, ...] = () if workspace.design.target_is_feature else ("binary", "classes")
    return next((k for k in kinds if workspace.design.target in workspace.columns(k)), "numeric")


def oriented(workspace: Workspace, gene: Gene) -> Gene:
    """The gene as it is drawn: with a numeric target across, if it is to be predicted from that."""
    is_reversed = "bnnpt_reversed" in workspace.methods and not gene.target.labels
    return gene.flipped() if is_reversed else gene


def objection(workspace: Workspace, method: str) -> str | None:
    samples, is_stratified = len(workspace.loaded.dataset.samples), bool(workspace.design.strata)
    return METHODS[method].objection(target_kind(workspace), samples, is_stratified)


def advanced(workspace: Workspace) -> None:
    with st.popover("Advanced", icon=":material/tune:"):
        shared, own = st.columns(2, gap="medium", width=640)
        with shared:
            pickers.adjustments("design", workspace.loaded.dataset.samples)
        with own:
            for method in (METHODS[name] for name in workspace.methods):
                st.markdown(f"**{method.label}**  \n:small[{method.description}]")
                for spec in method.parameters:
                    pickers.parameter(workspace, method.name, spec)


def start(workspace: Workspace, shortlist: list[str] | None = None) -> None:
    """Run the chosen methods that fit, or those of them that the screen on hand lacks."""
    data, design, methods = workspace.loaded, workspace.design, _fitting(workspace)
    earlier = workspace.analysis if workspace.is_screened else None
    prepared = workspace.kept("prepared", (data, design))
    workspace.gene = workspace.gene if earlier else None
    slow = _slow(workspace, methods) if shortlist else {}
    quick = {name: params for name, params in methods.items() if name not in slow}
    stages = [stage for stage in ((quick, None), (slow, shortlist)) if stage[0]]

    def work(progress: Progress, **where: Any) -> Analysis:
        analysis, parts = earlier, Runner(progress=progress).parts([1] * len(stages))
        for (chosen, genes), part in zip(stages, parts, strict=True):
            run = analysis.extended if analysis else (prepared or Prepared.of(data, design)).analyse
            analysis = run(chosen, shortlist=genes, progress=part.report, **where)
        assert analysis is not None
        return analysis

    workspace.start(f"Screening against {design.target}", "analysis", work)


def controls(workspace: Workspace) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        pickers.target(workspace)
        st.multiselect(
            "Methods",
            list(METHODS),
            format_func=lambda name: METHODS[name].label,
            select_all=False,
            help="\n".join(f"- **{m.label}**: {m.description}" for m in METHODS.values()),
            **pickers.bound("methods", list(workspace.methods), partial(_choose, workspace)),
        )
        advanced(workspace)
        button = st.container(width="content")
    pickers.needs_target(workspace)
    show.small(*(objection(workspace, name) or "" for name in workspace.methods))
    if "bnnpt_reversed" not in workspace.methods and not objection(workspace, "bnnpt_reversed"):
        st.caption("For genes that rise and fall with a time or a dose, add Reversed BNNPT.")
    wanted = _fitting(workspace)
    if wanted and workspace.analysis is not None and workspace.is_screened:
        wanted = workspace.analysis.lacks(wanted)
    shortlist = _shortlist(workspace, wanted) if wanted and workspace.job is None else None
    adds = workspace.is_screened and wanted
    button.button(
        f"Run {listed(METHODS[name].label for name in wanted)}"
        if adds and len(wanted) < 3
        else "Run screen",
        "run screen",
        on_click=start,
        args=(workspace, shortlist),
        type="primary",
        icon=":material/play_arrow:",
        disabled=not wanted or shortlist == [] or workspace.job is not None,
    )


def _choose(workspace: Workspace, methods: list[str]) -> None:
    workspace.methods = tuple(methods)


def _fitting(workspace: Workspace) -> dict[str, Any]:
    fitting = (name for name in workspace.methods if not objection(workspace, name))
    return {name: workspace.params.get(name) for name in fitting}


def _seconds(workspace: Workspace, methods: dict[str, Any]) -> float:
    genes, samples = workspace.loaded.dataset.matrix.shape
    kind, is_stratified = target_kind(workspace), bool(workspace.design.strata)
    return estimate_seconds(methods, genes, samples, kind, is_stratified) if methods else 0.0


def _slow(workspace: Workspace, methods: dict[str, Any]) -> dict[str, Any]:
    return {
        name: params
        for name, params in methods.items()
        if METHODS[name].permutes_each_feature
        or _seconds(workspace, {name: params}) > LONG_RUN_SECONDS
    }


def _shortlist(workspace: Workspace, wanted: dict[str, Any]) -> list[str] | None:
    """For a long run: say how long, and offer to test only some genes."""
    if not (slow := _slow(workspace, wanted)):
        return None
    genes, label = (
        len(workspace.loaded.dataset.matrix),
        listed(METHODS[name].label for name in slow),
    )
    ways = ["All genes", *["The strongest so far"] * workspace.is_screened, "A list of names"]
    with st.container(border=True, horizontal=True, vertical_alignment="bottom"):
        about = "The threshold still counts every gene, since these data picked the shortlist."
        way, names = (
            st.segmented_control(
                f"Run {label} on", ways, default=ways[0], required=True, help=about
            ),
            None,
        )
        if way == "The strongest so far":
            count = st.number_input("How many", 1, genes, min(200, genes), width=130)
            names = list(workspace.compared().order[:count])
        elif way == "A list of names":
            names, unknown = workspace.finder.in_list(st.text_input("Genes", width=320, live=True))
            show.small(f"Not found: {', '.join(unknown)}." if unknown else "")
        spared = 0.0 if names is None else 1 - len(names) / genes
        seconds = _seconds(workspace, wanted) - spared * _seconds(workspace, slow)
        st.markdown(f":material/schedule: This will take **about {duration_text(seconds)}**.")
    return names
