"""The simulators by name."""

from pkgutil import resolve_name

from tanglebank.errors import require_known
from tanglebank.simulate.simulator import Simulator

SIMULATORS = {
    "clock": "clock.simulator:Clock",
    "food_web": "food_web.simulator:FoodWeb",
    "synth_bram": "piecewise:SynthBram",
    "synth_bramp": "piecewise:SynthBramp",
    "transcriptome": "transcriptome:Transcriptome",
    "series_control": "series_controls:SeriesControl",
    "raf": "raf:Raf",
    "yeast": "published.yeast:Yeast",
    "timet": "published.timet:Timet",
    "survey_control": "survey_controls:SurveyControl",
    "hebrides": "published.hebrides:Hebrides",
    "authors_clock": "published.authors_clock:AuthorsClock",
    "dream4": "published.expression:Dream4",
    "bsubtilis": "published.expression:Bsubtilis",
    "harris": "published.harris:Harris",
    "toy_sigmoid": "toys:ToySigmoid",
    "toy_product": "toys:ToyProduct",
}


def simulator_class(name: str) -> type[Simulator]:
    require_known([name], SIMULATORS, "There is no simulator")
    return resolve_name(f"tanglebank.simulate.{SIMULATORS[name]}")
