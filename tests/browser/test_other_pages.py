import numpy as np
import pandas as pd

import dependence as dep


def test_pathways_run_click_and_download(open_tab, tmp_path):
    tab = open_tab()
    tab.click("Test these pathways")
    assert "of 215 gene sets" in tab.text
    tab.click("Save", "tab")
    table = pd.read_csv(tab.download("CSV", tmp_path))
    tab.click("Gene sets", "tab")
    tab.click_row(3)
    tab.settle()
    assert tab.find("heading", table.gene_set[3]).is_visible()
    assert tab.charts.count() == 6
    tab.click("Two cohorts", "tab")
    tab.click("Use the current result")
    tab.upload(6, tmp_path / "pathways.csv")
    assert "agree beyond chance for 21" in tab.text


def test_blocks_from_a_table_and_a_distance_matrix(open_tab, tmp_path):
    rng, ids = np.random.default_rng(0), [f"S{number}" for number in range(30)]
    table = pd.DataFrame(rng.normal(size=(30, 4)), ids, list("abcd"))
    distances = dep.distance(table + rng.normal(size=(30, 4)), "manhattan")
    table.to_csv(tmp_path / "table.csv")
    distances.iloc[::-1, ::-1].to_csv(tmp_path / "distances.csv")
    tab = open_tab("blocks")
    tab.upload(0, tmp_path / "table.csv")
    tab.upload(1, tmp_path / "distances.csv")
    assert f"GRV = {dep.grv(dep.distance(table, 'euclidean'), distances).statistic:.3f}" in tab.text
    assert tab.charts.count() == 4
    tab.choose("Distance for", "Identity by state")
    assert "needs allele counts" in tab.text


def test_editing_and_overriding_on_the_data_page(open_tab, cohort):
    tab = open_tab()
    tab.load(*cohort)
    assert tab.charts.count() == 2
    tab.click("Edit samples and genes", "tab")
    tab.click("Set it against the rest")
    assert "batch: 2 groups, rest (40), 1 (20)" in tab.text
    tab.click("Change how it was read", "tab")
    tab.choose("batch", "numeric")
    assert "batch: a number, from 1 to 3" in tab.text


def test_learn(open_tab):
    tab = open_tab("learn")
    before = tab.charts.last.text_content()
    tab.choose("Shape", "Circle")
    tab.find("slider", "Samples").press("ArrowRight")
    tab.settle()
    after = tab.charts.last.text_content()
    assert before != after == open_tab(tab.page.url.split("/")[-1]).charts.last.text_content()
    tab.click("How each test works", "tab")
    for lesson, charts in (("Permutation", 3), ("BNNPT", 2), ("knnAUC", 3), ("GRV", 6)):
        tab.click(lesson, "radio")
        assert tab.charts.count() == charts
    tab.click("Power lab", "tab")
    tab.click("Simulate")
    assert "Samples needed for 80% power: BNNPT about" in tab.text
    tab.click("GRV paper, Table 4")
    assert "level 0.05" in tab.charts.first.text_content()
    tab.click("Which method?", "tab")
    assert "Pearson" in tab.text


def test_a_bad_file_leaves_the_page_standing(open_tab, tmp_path):
    (tmp_path / "junk.dependence").write_text("junk")
    tab = open_tab()
    tab.upload(0, tmp_path / "junk.dependence")
    assert "may be damaged" in tab.text
    assert tab.find("button", "Screen these genes").is_visible()
