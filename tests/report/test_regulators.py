from dataclasses import replace

from report.examples import KNOWN, network_of, page_of, regulon_network, series_of
from tanglebank.report import regulators


def html_of(network):
    return page_of(series_of("abcde"), main=network).html()


def test_the_page_counts_the_known_edges_and_lists_the_groups():
    html = html_of(regulon_network(KNOWN))
    assert "the data confirm 1, contradict 1 and leave 1 undecided" in html
    assert "also has 2 new edges" in html
    assert "takes 70% of the listed edges" in html
    assert ">b, c<" in html


def test_a_page_without_priors_groups_or_edges_has_only_the_regulators():
    regulons = replace(regulon_network([]).regulons, groups=())
    html = html_of(replace(network_of("abcde", {}), regulons=regulons))
    assert "Activities" in html
    assert "Known edges" not in html
    assert "Regulators that look alike" not in html


def test_activities_are_drawn_under_the_names_of_their_samples(monkeypatch):
    def drawn():
        axes = regulators._activities_figure(regulon_network([]).regulons, ["c", "a"]).axes[0]
        return [text.get_text() for text in axes.get_xticklabels()], axes.images[0].get_array()

    titles, values = drawn()
    assert titles == ["early", "late", "steady states"]
    assert values.tolist() == [[0.8, 1.1, 0.2, 0.5, 1.4], [0.6, 0.9, 0.0, 0.3, 1.2]]
    monkeypatch.setattr(regulators, "MOST_NAMED_RUNS", 1)
    assert drawn()[0] == ["series", "steady states"]
