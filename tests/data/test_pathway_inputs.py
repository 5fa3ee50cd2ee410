import pytest

from dependence.data import Upload, read_distances, read_gene_sets, read_snp_map
from dependence.errors import InputError


def upload(text):
    return Upload("file.txt", text.encode())


@pytest.mark.parametrize(
    "text",
    [
        "cycle, early\tGO:1\tA\tB\tNA\nrepair\t\tC\n",
        'My sets\r\n\r\n"cycle, early"\tna\t A\tB\tNA\tA\r\nrepair\tna\tC\t\t\t\r\n',
        '"cycle, early",na,A,B,NA\nrepair,na,C,,\n',
        "cycle, early;na;A;B;NA\nrepair;na;C\n",
        "name\tdescription\tgenes\ncycle, early\tx\tA, B, NA\nrepair\ty\tC\n",
        "gene\tpathway\nA\tcycle, early\nB\tcycle, early\nC\trepair\nNA\tcycle, early\n",
    ],
)
def test_ways_to_save_gene_sets(text):
    assert read_gene_sets(upload(text)) == {"cycle, early": ["A", "B", "NA"], "repair": ["C"]}


def test_sets_of_one_name_are_both_kept():
    assert read_gene_sets(upload("s\t\t1\ns\t\t2")) == {"s": ["1"], "s (2)": ["2"]}


@pytest.mark.parametrize("text", ["A\nB\n", "gene\tS1\tS2\nA\t1.5\t2.5"])
def test_other_files_are_not_gene_sets(text):
    with pytest.raises(InputError, match=r"no gene sets|measurements"):
        read_gene_sets(upload(text))


@pytest.mark.parametrize(
    "text",
    [
        "snp\tgene\tdistance\nrs1\tA\t0\nrs1\tB\t5\nrs2\tB\t0\nrs2\tB\t0\nrs3\t\t0",
        "Gene symbol;rsID\nA;rs1\nB;rs1\nB;rs2",
        "rs1\tA,B\nrs2\tB",
        "A rs1\nB rs1\nB rs2",
    ],
)
def test_ways_to_save_a_snp_map(text):
    expected = {"snp": ["rs1", "rs1", "rs2"], "gene": ["A", "B", "B"]}
    assert read_snp_map(upload(text)).to_dict("list") == expected


def test_a_snp_map_with_unknown_columns_is_refused():
    with pytest.raises(InputError, match="a, b, c"):
        read_snp_map(upload("a,b,c\n1,2,3"))


@pytest.mark.parametrize(
    "text",
    [
        ",a,b,c\na,0,1,2\nb,1,0,3\nc,2,3,0",
        "id,c,a,b\na,2,0,1\nb,3,1,0\nc,0,2,3",
        ",a,b,c\na,,,\nb,1,,\nc,2,3,",
        ",a,b,c\na,0\nb,1,0\nc,2,3,0",
    ],
)
def test_ways_to_save_distances(text):
    distances = read_distances(upload(text))
    assert list(distances.index) == list(distances.columns) == ["a", "b", "c"]
    assert distances.to_numpy().tolist() == [[0, 1, 2], [1, 0, 3], [2, 3, 0]]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a,0,1\nb,2,0", "differs"),
        ("a,1,0.5\nb,0.5,1", "similarities"),
        ("a,0,-1\nb,-1,0", "negative"),
        ("a,0,NA\nb,NA,0", "missing"),
        ("a,0,1\nc,1,0", "different samples"),
        ("a,0,1", "not a square"),
    ],
)
def test_what_is_not_a_distance_is_refused(rows, message):
    with pytest.raises(InputError, match=message):
        read_distances(upload(f",a,b\n{rows}"))
