import numpy as np
import pytest

from dependence.data import Upload, load
from dependence.errors import InputError

MATRIX = "gene,S1,S2,S3,S4\nA,1,2,3,4\nB,5,6,7,8\n"


def sheet_of(**columns):
    rows = zip(["S1", "S2", "S3", "S4"], *columns.values(), strict=True)
    return "\n".join("\t".join(row) for row in [("sample", *columns), *rows])


def test_joined_by_id(read):
    dataset = read("gene,S1,S2,S3\nA,1,2,3", "sample,group\nS3,b\nS1,a\nS4,a")
    assert dataset.matrix.loc["A"].to_dict() == {"S1": 1, "S3": 3}
    assert dataset.samples["group"].to_dict() == {"S1": "a", "S3": "b"}
    assert dataset.samples.index.equals(dataset.matrix.columns)
    assert (dataset.unmatched_in_matrix, dataset.unmatched_in_sheet) == (("S2",), ("S4",))


@pytest.mark.parametrize(
    "sheet",
    [
        "group;ID\na;S1\nb;S2\na;S3\nb;S4",
        "S1,a\nS2,b\nS3,a\nS4,b",
        "group\nS1 a\nS2 b\nS3 a\nS4 b",
        "sample,S1,S2,S3,S4\ngroup,a,b,a,b",
        "Cohort two\nDate,today\n\nsample,group,\nS1,a,\n\nS2,b\nS3,a,\nS4,b,\nS4,b,\n,,",
        "#SampleID\tgroup\n#q2:types\tcategorical\ns1\ta\ns2\tb\ns3\ta\ns4\tb",
    ],
)
def test_ways_to_save_one_sheet(read, sheet):
    assert read(MATRIX, sheet).samples.to_numpy().tolist() == [["a"], ["b"], ["a"], ["b"]]


def test_fractions_are_numbers_under_any_heading(read):
    dataset = read(MATRIX, sheet_of(group=["0.5", "-1.2", "3.1", "2.4"], batch="1233"))
    assert dict(dataset.column_types) == {"group": "numeric", "batch": "classes"}


def test_spellings_of_a_group_are_merged_and_reported(read):
    dataset = read(MATRIX, sheet_of(group=["Tumor", "tumor", "Tumor ", "Normal"]))
    assert dataset.samples["group"].tolist() == ["Tumor", "Tumor", "Tumor", "Normal"]
    assert "In group, read tumor as Tumor: one group." in dataset.notes


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (["LumA", "Her2", "Basal", "Her2"], "classes"),
        (["AA", "Aa", "aa", "aa"], "classes"),
        (["01", "06", "11", "11"], "classes"),
        (["0", "1", "1.0", "."], "binary"),
        (["+", "-", "+", "NA"], "binary"),
        (["None", "drug", "None", ""], "binary"),
        (["1,5", "2", "3", "n/a"], "numeric"),
        (["p", "q", "r", "s"], "identifier"),
        (["x", "x", "", "x"], "constant"),
    ],
)
def test_column_types(read, cells, kind):
    assert read(MATRIX, sheet_of(x=cells)).column_types == {"x": kind}


def test_column_types_can_be_overridden(read):
    sheet = sheet_of(dose=["1", "2", "3", "3"], age=["50", ">90", "61", "70"])
    dataset = read(MATRIX, sheet, column_types={"dose": "classes", "age": "numeric"})
    assert dataset.samples["dose"].tolist() == ["1", "2", "3", "3"]
    np.testing.assert_array_equal(dataset.samples["age"], [50, np.nan, 61, 70])
    with pytest.raises(InputError, match="3 different values"):
        read(MATRIX, sheet, column_types={"dose": "binary"})


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        ("sample,g\nS1,a\nS1,b\nS2,a", "more than once.*S1"),
        ("sample,g\nP1,a\nP2,b", "S1, S2.*P1, P2"),
        ("sample,g\nS1,a\nP2,b", "Only S1"),
        ("sample,g\nS1,a\nS2,b,c\nS3,a", "Line 3"),
    ],
)
def test_faults_are_named(read, sheet, message):
    with pytest.raises(InputError, match=message):
        read(MATRIX, sheet)


def test_cbioportal_patients_join_through_their_samples():
    preamble = "#Patient Identifier\tLabel\n#About\tAbout\n#STRING\tSTRING\n#1\t1\n"
    patients = Upload("p.txt", f"{preamble}PATIENT_ID\tSEX\nP2\tmale\nP1\tfemale".encode())
    samples = Upload("s.txt", f"{preamble}PATIENT_ID\tSAMPLE_ID\nP1\tS1\nP1\tS2\nP2\tS3".encode())
    dataset = load(Upload("m.csv", MATRIX.encode()), [patients, samples])
    assert dataset.samples["SEX"].to_dict() == {"S1": "female", "S2": "female", "S3": "male"}


def test_a_tcga_patient_describes_each_of_their_samples(read):
    matrix = "sample,TCGA-AA-0001-01,TCGA-AA-0001-11,TCGA-AA-0002-01\nA,1,2,3"
    dataset = read(matrix, "patient,sex\ntcga-aa-0002,m\ntcga-aa-0001,f")
    assert dataset.samples["sex"].tolist() == ["f", "f", "m"]


def test_a_matrix_given_as_the_sheet_is_refused(read):
    with pytest.raises(InputError, match="give it as the data"):
        read(MATRIX, ("A" + ",1" * 2500 + "\n") * 2000)
