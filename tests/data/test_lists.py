"""Lists of edges and of names."""

import pandas as pd
import pytest

from data.comparing import assert_noted, refused
from tanglebank import auc, infer, read_series
from tanglebank.data import read_edge_priors, read_edges, read_names
from tanglebank.workflow.storage import write_table

EDGES = [["007", "NA"], ["A", "B"]]


@pytest.mark.parametrize(
    "text",
    [
        "regulator\ttarget\nA\tB\n007\tNA\n",
        "A\tB\n007\tNA\n",
        "A B\n007 NA\n",
        "A\tB\t1\n007\tNA\t1\nB\tA\t0\n",
        "A,B,+\n007,NA,-\n",
        "A,B,-1\n007,NA,1\nB,A,0.0e0\n",
        "Source,Target\nA,B\n007,NA\n",
        "to;from;is_edge\nB;A;TRUE\nNA;007;TRUE\nA;B;FALSE\n",
        "Gene1,Gene2,Type\nA,B,+\n007,NA,-\n",
        '"","TF","target"\n"1","A","B"\n"2","007","NA"\n',
        "Known edges\n\n# from a review\nA,B\n007,NA\nA,B\n",
        "regulator,target,sign,paper\nA,B,0,x\n007,NA,1,y\nA,B,0,z\n",
    ],
)
def test_edges_as_users_save_them(save, text):
    assert read_edges(save(text)).to_numpy().tolist() == EDGES


def test_edges_from_other_sources(save):
    frame = pd.DataFrame(EDGES, columns=["from", "to"])
    sif = save("A\tpp\tB\n007\tpp\tNA\n", "net.sif")
    for source in (EDGES, frame, pd.DataFrame(EDGES), save(frame, "edges.xlsx"), sif):
        assert read_edges(source).to_numpy().tolist() == EDGES
    assert read_edges([]).empty


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("lone\nA  pp B   C,1\nB pd A\nB pd A\n", "A"),
        (
            "lone node\nPoa annua\teats\tB\tC,1\t\nother one\nB\tis eaten by\tPoa annua\n",
            "Poa annua",
        ),
    ],
)
def test_a_sif_line_has_any_number_of_targets(save, text, first):
    edges = set(map(tuple, read_edges(save(text, "net.sif")).to_numpy()))
    assert edges == {(first, "B"), (first, "C,1"), ("B", first)}
    with refused("line 2", "no target"):
        read_edges(save("A pp B\nA B\n", "net.sif"))


@pytest.fixture
def matrix():
    """Rows are targets: A acts on B and C, and B on C."""
    return pd.DataFrame([[0, 0, 0], [1, 0, 0], [-1, 1, 0]], list("ABC"), list("ABC"))


def test_a_matrix_runs_as_its_corner_or_the_regulators_say(matrix, save):
    expected = [["A", "B"], ["A", "C"], ["B", "C"]]
    for source in (
        matrix.rename_axis("target"),
        matrix.rename_axis(columns="regulator"),
        save(matrix.T, "tfs.csv", index=True, index_label="TF"),
        save(matrix.replace(0, ""), "book.xlsx", index=True, index_label="target\\regulator"),
    ):
        assert read_edges(source).to_numpy().tolist() == expected
    with refused("top left cell", "'regulator' or 'target'"):
        read_edges(save(matrix, index=True), regulators="ABC")
    assert len(read_edges(matrix, directed=False)) == 3
    assert len(read_edges(matrix.abs() + matrix.T.abs())) == 6

    only_a = matrix.assign(B=0)
    for source in (only_a, only_a.T):
        assert read_edges(source, regulators={"A"}).to_numpy().tolist() == expected[:2]


@pytest.mark.parametrize("turned", [False, True])
def test_the_long_side_of_a_matrix_holds_the_targets(matrix, save, turned):
    tall = matrix.reindex(list("ABCDEFGHI"), fill_value=0)
    path = save(tall.T if turned else tall, index=True, index_label=False, sep="\t")
    assert read_edges(path).equals(read_edges(matrix.rename_axis("target")))


def test_a_matrix_of_priors_holds_probabilities_or_only_edges(course):
    series, names = read_series(course), ["GI", "LHY", "Müller"]
    stated = pd.DataFrame(0.0, names, names)
    stated.loc["LHY", "GI"] = 0.9
    expected = infer(series, "hbr", regulators="GI", priors=[("GI", "LHY", 0.9)]).edges
    for source in (stated, stated.T):
        assert infer(series, "hbr", regulators="GI", priors=source).edges.equals(expected)
    weights = read_edge_priors(3 * stated, {"GI"}, need_probabilities=False)
    assert weights["probability"].isna().tolist() == [True]


def test_a_published_matrix_has_the_edges_of_its_list(published):
    edges = read_edges(published / "published/bsubtilis_gold_standard.tsv.gz")
    measured = read_edges(published / "genes/bsubtilis/truth.tsv")
    assert len(edges.merge(measured)) == len(measured) == 3070


def test_genes_named_like_headings_are_edges(save):
    assert len(read_edges(save("Gene1,Gene2\nGene2,Gene3\n"))) == 2


def test_names_that_a_spreadsheet_would_run_survive_writing_and_reading(tmp_path):
    edges = pd.DataFrame([["'=x", "-a"], ["=SUM(A1)", "<b>"]], columns=["regulator", "target"])
    write_table(tmp_path / "edges.tsv", edges)
    assert "\n'=SUM(A1)" in (tmp_path / "edges.tsv").read_text()
    assert read_edges(tmp_path / "edges.tsv").equals(edges)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("regulator,target,tested\nA,B,1\nB,A,0\n", ["'tested'", "Head it 'edge'"]),
        ("prey,predator,strength\nA,B,0.5\n", ["line 1", "'regulator' and 'target'"]),
        ("cause,target\nA,B\n", ["line 1", "seem to be headings"]),
        (",A,B,C\nA,0,1,0\nB,0,0,1\nC,0,0,0\n", ["matrix"]),
        ("regulator,target\nA,B\nB,\n", ["line 3", "'target'", "empty"]),
        ("A\nB\n", ["two columns"]),
    ],
)
def test_edges_that_could_be_read_two_ways(save, text, words):
    with refused("data.csv", *words):
        read_edges(save(text))


def test_a_truth_counts_each_edge_once_and_no_self_loop(save):
    pairs = [(f"r{i}", f"t{j}") for i in range(10) for j in range(10)]
    edges = pd.DataFrame(pairs, columns=["regulator", "target"]).assign(score=0.3)
    truth = pd.DataFrame([*pairs[:20], *pairs[:7], ("r1", "r1")], columns=["source", "target"])
    curves = auc(edges, save(truth.assign(paper="Smith")))
    assert (curves.auroc, curves.auprec) == pytest.approx((0.5, 0.2))


def test_of_a_wider_list_the_names_in_the_data_are_used(course):
    series, priors = read_series(course), [("GI", "LHY", 0.9)]
    expected = infer(series, "hbr", regulators="GI", priors=priors).edges
    wider = {"regulators": "GI,ELF3,ELF4", "priors": [*priors, ("GI", "LUX", 0.2)]}
    network = infer(series, "hbr", **wider)
    assert network.edges.equals(expected)
    assert_noted(network, "`regulators` has 2 names", "'ELF3'")
    assert_noted(network, "`priors` has 1 name", "'LUX'")
    with refused("`regulators`", "'ELF3'", "'GI', 'LHY'"):
        infer(series, "hbr", regulators="ELF3,ELF4")
    with refused("`priors`", "'LUX'", "'GI', 'LHY'"):
        infer(series, "hbr", priors=[("GI", "LUX", 0.2)])


def test_a_slip_in_a_list_of_names_shows_both_sets(course, save):
    series, words = read_series(course), ["'Lhy' (did you mean 'LHY'?)", "'GI', 'LHY', 'Müller'"]
    with refused(*words):
        infer(series, "hbr", regulators=read_names(save("GI\nLhy\n")))
    with refused(*words):
        auc(infer(series, "hbr").edges, save("GI,Lhy\n"))


@pytest.mark.parametrize(
    "text",
    [
        "regulator,target,probability\nA,B,0.25\n007,NA,0.9\nA,B,0.25\n",
        "A;B;0,25\n007;NA;0,9\n",
        "prior,to,from,paper\n.25,B,A,x\n.9,NA,007,y\n",
    ],
)
def test_prior_probabilities(save, text):
    priors = read_edge_priors(save(text))
    assert priors.to_dict("list") == {
        "regulator": ["007", "A"],
        "target": ["NA", "B"],
        "probability": [0.9, 0.25],
    }
    assert read_edge_priors(priors.to_numpy().tolist()).equals(priors)
    assert read_edge_priors(save(text), need_probabilities=False).equals(priors)


@pytest.mark.parametrize("text", ["A,B\n", "A,B,1\nB,A,0\n", "TF,target,sign\nA,B,-1\n"])
def test_priors_without_probabilities(save, text):
    priors = read_edge_priors(save(text), need_probabilities=False)
    assert priors[["regulator", "target"]].to_numpy().tolist() == [["A", "B"]]
    assert priors["probability"].isna().all()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("A,B,0.5\nB,A,1\n", ["line 2", "`required`"]),
        ("A,B,0\n", ["line 1", "`forbidden`"]),
        ("A,B,0.5\nA,B,0.6\n", ["line 2", "gives the same edge"]),
        ("A,B\n", ["'probability'"]),
    ],
)
def test_unusable_priors(save, text, words):
    with refused(*words):
        read_edge_priors(save(text))


@pytest.mark.parametrize(
    "text",
    [
        "Poa annua\n007\nNA\n",
        "\ufeffPoa annua \r\n\r\n007\r\nNA\r\n007",
        "Poa annua, 007, NA\n",
        "# chosen by eye\nRegulators\nPoa annua\n007\nNA\n",
        "My list of candidates\ngene\nPoa annua\n007\nNA\n",
        '"","x"\n"1","Poa annua"\n"2","007"\n"3","NA"\n',
        "rank;Gene ID;about\n1;Poa annua;a\n2;007;b\n3;NA;c\n",
        "Poa annua\t0.5\n007\t0.4\nNA\t0.1\n",
    ],
)
def test_names_as_users_save_them(save, text):
    assert read_names(save(text)) == ("Poa annua", "007", "NA")


def test_names_from_a_workbook_or_a_data_frame(save):
    frame = pd.DataFrame({"TF": ["LHY", 406]})
    assert read_names(frame) == read_names(save(frame, "list.xlsx")) == ("LHY", "406")


def test_known_names_settle_a_heading_and_a_column(save):
    assert read_names(save("TF\nALB\n")) == ("ALB",)
    assert read_names(save("TF\nALB\n"), known={"TF", "ALB"}) == ("TF", "ALB")
    assert read_names(save("ALB\nTF\n")) == ("ALB", "TF")
    assert read_names(save("probe,symbol\n1_at,ALB\n"), known={"ALB"}) == ("ALB",)


@pytest.mark.parametrize(
    ("text", "cause"),
    [("gene\n", "no name"), ("A,B\nC,D\n", "several columns"), ("TFs,targets\nA,B\n", "both")],
)
def test_unusable_lists_of_names(save, text, cause):
    with refused("data.csv", cause):
        read_names(save(text))
