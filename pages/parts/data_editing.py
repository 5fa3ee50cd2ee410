"""Narrow or regroup the samples, and drop weak genes."""

from typing import Any

import streamlit as st

from dependence.data import guess_groups
from pages.parts import show
from pages.parts.workspace import Workspace


def _button(workspace: Workspace, label: str, ready: object, edit: str, **arguments: Any) -> None:
    if st.button(label, disabled=not ready):
        with show.problems():
            workspace.change(workspace.loaded.edited(edit, **arguments))
            st.rerun()


def assign(workspace: Workspace) -> None:
    samples = workspace.loaded.dataset.samples.index
    guessed = workspace.latest("groups", workspace.data, lambda: guess_groups(samples))
    st.markdown("**Assign groups**")
    hint = "These groups come from the sample names. Correct" if guessed.notna().any() else "Type"
    st.caption(f"{hint} them in the table, or paste a column from a spreadsheet.")
    table = guessed.fillna("").rename_axis("sample").to_frame("group")
    groups = st.data_editor(
        table, height=250, disabled=["_index"], key=f"assign {id(workspace.data)}"
    )
    labels = groups["group"].fillna("")
    column = st.text_input("Name of the new column", "group").strip()
    ready = column and labels[labels != ""].nunique() > 1
    _button(
        workspace,
        "Use these groups",
        ready,
        "assign_groups",
        groups=labels.to_dict(),
        column=column,
    )


def draw(workspace: Workspace) -> None:
    samples, unedited = workspace.loaded.dataset.samples, workspace.unedited
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(
            "An edit clears the screen's results, since they belong to the data as they were."
        )
        st.button(
            "Undo all edits",
            on_click=workspace.change,
            args=(unedited,),
            disabled=workspace.data is unedited,
        )
    groups, others, by_hand = st.columns(3, border=True)
    with groups:
        st.markdown("**Make two groups of several**")
        if column := st.selectbox(
            "Column", workspace.columns("classes"), placeholder="None has several"
        ):
            labels = samples[column].cat.categories.tolist()
            kept = st.multiselect("Groups to keep", labels)
            _button(
                workspace,
                "Keep these groups",
                len(kept) > 1,
                "keep_groups",
                column=column,
                groups=kept,
            )
            one = st.selectbox("Or set one against the rest", labels)
            _button(
                workspace,
                "Set it against the rest",
                True,
                "one_against_rest",
                column=column,
                group=one,
            )
    with others:
        st.markdown("**Drop samples**")
        dropped = st.multiselect("Samples to drop", samples.index, select_all=False)
        _button(workspace, "Drop these samples", dropped, "drop_samples", samples=dropped)
        st.markdown("**Drop weak genes**")
        with st.container(horizontal=True):
            about = "For raw counts, this is in counts per million."
            least = st.number_input("Keep genes that reach", value=1.0, help=about)
            share = st.number_input("in this % of samples", 0, 100, 10)
        _button(workspace, "Drop weak genes", True, "filter_weak", minimum=least, share=share / 100)
    if workspace.design.target:
        with by_hand:
            assign(workspace)
