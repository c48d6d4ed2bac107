import tanglebank as tb
from examples import series_table
from tanglebank.candidates import Candidates
from tanglebank.methods import Method
from tanglebank.methods.knowledge import EdgeBeliefs


class Believer(Method):
    name = "believer"

    priors: EdgeBeliefs = ()

    @property
    def edge_priors(self):
        return self.priors


def test_priors_without_a_probability_are_believed_unless_ruled_out(tmp_path):
    series, path = tb.read_series(series_table()), tmp_path / "priors.csv"
    path.write_text("A,B\nC,B\nB,B\nA,C\nA,unmeasured\n")
    pairs = [tuple(line.split(",")) for line in path.read_text().split()]
    for priors in (path, pairs):
        method = Believer(priors=priors, forbidden=[("C", "B")])
        question = Candidates(series, method).question(["B"])
        assert question.believed.tolist() == [[name == "A" for name in question.regulators]]
        assert ("A", "C") in question.believed_edges
