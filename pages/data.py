"""Load files, and show what was understood."""

import pandas as pd
import streamlit as st

from dependence.data import Components, pca, sample_quantiles, transform
from dependence.data.wording import counted
from dependence.plots import samples as plots
from pages.parts import data_editing, data_loading, pickers, show
from pages.parts.workspace import current

workspace = current()
data_loading.uploaders(workspace)
if workspace.data is None:
    st.page_link(
        "pages/start.py", label="No file to hand? Try an example", icon=":material/arrow_forward:"
    )
    st.stop()

dataset = workspace.data.dataset
matrix, samples = dataset.matrix, dataset.samples
with st.container(horizontal=True, vertical_alignment="center"):
    show.headline(f"{counted(len(matrix), 'gene')} in {counted(len(samples), 'sample')}")
    if st.button(
        "Screen these genes", type="primary", icon=":material/arrow_forward:", icon_position="right"
    ):
        st.switch_page("pages/screen.py")
understood, groups = st.columns([3, 2], gap="large")
with understood:
    show.notes(dataset.notes[1:] or dataset.notes)  # the first gives the size, as the heading does
    for where, ids in (
        ("measurements", dataset.unmatched_in_matrix),
        ("sheet", dataset.unmatched_in_sheet),
    ):
        if ids:
            with st.expander(f"{counted(len(ids), 'sample')} only in the {where}, and left out"):
                st.text(", ".join(ids))
with groups:
    if workspace.design.target:
        show.notes(dataset.column_summaries()[:8])
    else:
        data_editing.assign(workspace)

names = ["Samples at a glance", "Preview", "Edit samples and genes", "Change how it was read"]
glance, preview, editing, guesses = st.tabs(names, key="data view", on_change="rerun")
if glance.open:
    with glance:
        with st.container(horizontal=True):
            with st.container(width=220):
                pickers.transform("design")
            column = st.selectbox(
                "Colour by", workspace.columns("binary", "classes", "numeric"), width=220
            )
        design = workspace.design

        def overview() -> tuple[str, Components, pd.DataFrame]:
            target = None if design.target_is_feature else samples.get(design.target)
            values, _, note = transform(matrix, design.transform, target=target, seed=design.seed)
            return note, pca(values), sample_quantiles(values)

        with st.spinner("Summarising…"):
            note, components, quantiles = workspace.latest("overview", design, overview)
        show.small(note)
        colours = samples[column] if column else pd.Series("samples", samples.index)
        left, right = st.columns(2, gap="medium")
        with left:
            show.chart(plots.components(components, colours), "Principal components")
        with right:
            show.chart(plots.distributions(quantiles, colours), "Distributions of the samples")
if preview.open:
    with preview:
        left, right = st.columns([3, 2], gap="medium")
        left.dataframe(matrix.iloc[:200, :30], placeholder="")
        left.caption("Up to the first 200 genes and 30 samples, as read.")
        right.dataframe(samples, placeholder="")
if editing.open:
    with editing:
        data_editing.draw(workspace)
if guesses.open:
    with guesses:
        data_loading.guesses(workspace)
