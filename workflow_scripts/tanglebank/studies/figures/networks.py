"""Inferred networks, and a published model to set beside them."""

import numpy as np
import pandas as pd

from tanglebank.data.edges import PAIR
from tanglebank.drawing.graph import MOST_DRAWN, draw_network
from tanglebank.errors import counted
from tanglebank.fit import Fit
from tanglebank.network import Network, TargetResult
from tanglebank.report.page import Block, Notice, Table
from tanglebank.report.pictures import Picture
from tanglebank.studies.figures.findings import (
    Findings,
)
from tanglebank.studies.results import Results
from tanglebank.studies.schema import Networks

SIGN_WORDS = {1: "positive", -1: "negative", 0: "no sign"}


def draw_networks(plot: Networks, results: Results) -> Findings:
    model = results.example()[0].hidden.get("model")
    blocks: list[Block] = []
    for number, (name, outcome) in enumerate(results.first_fits().items(), start=1):
        picture, *rest = _network_blocks(name, outcome.network, plot.threshold, model, str(number))
        beside = (
            [_model_picture(model, outcome.network)] if model is not None and not blocks else []
        )
        blocks += [picture, *beside, *rest]
    return Findings(blocks)


def _network_blocks(
    name: str, network: Network, threshold: float, model: pd.DataFrame | None, stem: str
) -> list[Block]:
    ranking = network.ranking
    edges = ranking.at_least(threshold) if ranking.probabilities else ranking.found
    rule = (
        f"a probability of at least {threshold:g}" if ranking.probabilities else "the best scores"
    )
    caption = (
        f"{name}: {counted(len(edges), 'edge')} with {rule}, {(edges['sign'] > 0).sum():,} "
        f"positive and {(edges['sign'] < 0).sum():,} negative."
    )
    if len(edges) > MOST_DRAWN:
        caption += f" The best {MOST_DRAWN} are drawn and listed; edges.tsv has all."
    shown = edges.head(MOST_DRAWN)
    table = pd.DataFrame(
        {
            "Regulator": shown["regulator"],
            "Target": shown["target"],
            ranking.score_name: shown["score"],
            "Sign": shown["sign"].map(SIGN_WORDS),
            "Converged": np.where(shown["converged"], "yes", "NO"),
        }
    )
    if model is not None:
        signs = edges[PAIR].join(model.set_index(PAIR), on=PAIR)["sign"]
        possible = edges[PAIR].isin(set(model[PAIR].to_numpy().ravel())).all(axis=1)
        table["In the model"] = signs.map(SIGN_WORDS).fillna("no").where(possible, "gene absent")
        caption += (
            f" Of the {possible.sum()} between variables that the model has, {signs.count()} are "
            f"among its {len(model)} edges, {(signs == edges['sign']).sum()} with the same sign."
        )
    blocks: list[Block] = [Picture.of(draw_network(ranking, shown), stem, caption)]
    if unconverged := ranking.unconverged:
        blocks.append(
            Notice(
                f"{name}: {len(unconverged):,} of {counted(len(network.results), 'target')} did "
                "not converge, so the edges into them, which are dashed, may change with the "
                f"seed: {', '.join(unconverged)}."
            )
        )
    return blocks if shown.empty else [*blocks, Table(table, f"The edges of {name}.")]


def _model_picture(model: pd.DataFrame, inferred: Network) -> Picture:
    """With the inferred network's variables, so that each is drawn in the same place."""
    names, results = inferred.ranking.participants, {}
    for target in names:
        signs = model[model["target"] == target].set_index("regulator")["sign"]
        effects = signs.reindex(names, fill_value=0).to_numpy(float)
        results[target] = TargetResult(tuple(names), Fit(np.abs(effects), effects), 0.0)
    ranking = Network("model", inferred.variables, results, {}, probabilities=True).ranking
    figure = draw_network(ranking, ranking.found)
    # A model's edges have no probabilities to write on them.
    for text in list(figure.axes[0].texts):
        if text.get_text() not in names:
            text.remove()
    caption = (
        "The model of Pokhilko et al. (2010), a hypothesis and not the truth. Its LHY stands for "
        "LHY and CCA1, and its NI for PRR5. Its Y, which was not measured, is left out, and it "
        "has no ELF3, ELF4 or LUX."
    )
    return Picture.of(figure, "model", caption)
