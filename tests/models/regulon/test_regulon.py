"""`regulon` as a user meets it."""

import numpy as np
import pandas as pd
import pytest

import tanglebank as tb
from tanglebank.inference import Inference
from tanglebank.methods import regulon

SAMPLES, GENES = 90, 600
NAMES = [f"g{index:03}" for index in range(GENES)]
REGULATORS = NAMES[:10]
# Each regulator has 15 targets. The last regulator's mRNA says nothing of its activity.
PARENT = {NAMES[10 + index]: index % 10 for index in range(150)}
SIGN = {name: -1 if index % 7 == 0 else 1 for index, name in enumerate(PARENT)}
TRUTH = [(REGULATORS[parent], name) for name, parent in PARENT.items()]
KNOWN, NEW = TRUTH[:70], TRUTH[70:]
ACTIVITIES = np.random.default_rng(0).standard_normal((SAMPLES, 10))


@pytest.fixture(scope="module")
def table():
    """All genes also follow two things that are no regulator's doing."""
    rng = np.random.default_rng(1)
    logs = pd.DataFrame(0.5 * rng.standard_normal((SAMPLES, GENES)), columns=NAMES)
    logs += rng.standard_normal((SAMPLES, 2)) @ rng.standard_normal((2, GENES))
    logs[REGULATORS[:-1]] += ACTIVITIES[:, :-1]
    for name, parent in PARENT.items():
        logs[name] += SIGN[name] * ACTIVITIES[:, parent]
    return np.exp(logs / 2).copy().assign(time=range(SAMPLES))


def infer(table, **options):
    return tb.infer(tb.read_series(table), "regulon", **{"regulators": REGULATORS} | options)


def edges(network):
    return network.edges.set_index(["regulator", "target"])


def test_known_targets_reveal_an_activity_that_the_mrna_does_not(table):
    hidden = [edge for edge in NEW if edge[0] == REGULATORS[-1]]
    assert edges(infer(table)).score[hidden].max() < 0.1
    network = infer(table, priors=KNOWN)
    scores = edges(network).score
    assert scores[hidden].min() > 0.5
    assert (scores[NEW] > 0.5).mean() > 0.9
    assert (scores.drop(TRUTH) > 0.5).sum() <= 3
    found = network.regulons.activities.corrwith(pd.DataFrame(ACTIVITIES, columns=REGULATORS))
    assert found[:-1].min() > 0.8
    assert abs(found.iloc[-1]) > 0.8


def test_without_priors_the_targets_that_follow_an_mrna_rank_first(table):
    scores = edges(infer(table)).score
    assert scores.nlargest(100).index.isin(TRUTH).mean() > 0.9
    assert (scores.drop(TRUTH) > 0.5).sum() <= 3


def test_a_sign_is_right_or_withheld(table):
    found = edges(infer(table, priors=KNOWN)).loc[TRUTH]
    hidden = found.index.get_level_values("regulator") == REGULATORS[-1]
    assert found.sign.tolist() == (~hidden * np.array([*SIGN.values()])).tolist()
    assert found.effect.between(found.effect_low, found.effect_high).all()
    assert (found.effect_low[hidden] == -found.effect_high[hidden]).all()


def test_known_edges_that_the_data_contradict_are_rejected(table):
    wrong = [(REGULATORS[index % 10], name) for index, name in enumerate(NAMES[-30:])]
    network = infer(table, priors=KNOWN + wrong)
    scores = edges(network).score
    assert scores[KNOWN].min() > 0.9
    assert (scores[wrong] < 0.5).mean() > 0.85
    assert network.regulons.trust == pytest.approx(0.7, abs=0.1)
    assert infer(table, priors=wrong).regulons.trust < 0.3


def test_stated_probabilities_and_rules_are_honoured(table):
    unlikely, needed, ruled_out = ("g001", "g599"), ("g500", "g598"), NEW[0]
    options = {"required": [needed], "forbidden": [ruled_out]}
    scores = edges(infer(table, priors=[*KNOWN, (*unlikely, 0.01)], **options)).score
    assert scores[unlikely] < 0.05
    assert scores["g500"].to_dict() == {"g598": 1}
    assert ruled_out not in scores.index


def test_genes_that_are_shuffled_apart_get_no_edges(table):
    shuffled = np.random.default_rng(2).permuted(table[NAMES], axis=0)
    network = infer(pd.DataFrame(shuffled, columns=NAMES).assign(time=table.time), priors=KNOWN)
    assert edges(network).score.max() < 0.9


def test_any_block_of_targets_gets_the_same_bits(table):
    series = tb.read_series(table)
    method = regulon.Regulon.parse({"regulators": REGULATORS, "priors": KNOWN}, "regulon")
    inference = Inference(series, method)
    whole, shared = edges(inference.run(NAMES)), inference.shared_stage()
    for part in (
        inference.run(NAMES[3::7], shared=shared),
        infer(table, priors=KNOWN, targets="g100"),
    ):
        assert edges(part).equals(whole.loc[edges(part).index])


def test_steady_states_gaps_zeros_and_logs(table):
    levels = table[NAMES].mask(np.random.default_rng(3).random((SAMPLES, GENES)) < 0.03)
    for changed in (levels.mask(levels < 0.1, 0), np.log(levels)):
        series = tb.read_series(changed.assign(time="steady"), scale="linear")
        network = tb.infer(series, "regulon", regulators=REGULATORS, priors=KNOWN)
        assert (edges(network).score[NEW] > 0.5).mean() > 0.9


def test_regulators_that_cannot_be_told_apart_are_grouped(table):
    network = infer(table.assign(twin=2 * table.g000), regulators=[*REGULATORS, "twin"])
    assert network.regulons.groups == (("g000", "twin"),)
    assert edges(network).score[[("g000", "g020"), ("twin", "g020")]].max() < 0.7


def test_it_is_the_default_for_many_genes_and_says_so(table):
    network = tb.infer(tb.read_series(table), regulators=REGULATORS)
    assert network.method == "regulon"
    assert "regulon was chosen as the default, because 600 genes" in network.notes[0]
    other = tb.infer(tb.read_series(table), regulators=REGULATORS, size_prior="poisson")
    assert other.notes[0].endswith("because regulon has no option 'size_prior'.")


def test_what_is_too_small_or_too_large_is_refused(table, monkeypatch):
    with pytest.raises(tb.InputError, match="at least 100 genes and 8 samples"):
        infer(table[[*NAMES[:50], "time"]])
    monkeypatch.setattr(regulon, "MAX_PAIRS", 100_000)
    with pytest.raises(tb.InputError, match=r"100,000 pairs.*`regulators`"):
        tb.infer(tb.read_series(table))


def test_it_beats_the_inferelator_on_b_subtilis(published):
    folder = published / "genes/bsubtilis"
    network = tb.infer(
        tb.read_series(folder / "series.tsv.gz"),
        regulators=folder / "regulators.txt",
        targets=folder / "scored_targets.txt",
        priors=folder / "prior.tsv",
    )
    curves = tb.auc(network.edges, folder / "truth.tsv")
    assert curves.auroc > 0.9
    assert curves.auprec > 0.47
