"""The roles that a column can have: the headings that each goes by, and the values that fit it."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import groupby

from tanglebank.data.cells import ANSWERS, Profile

# What messages and settings call an unheaded first column, or a data frame's unnamed index.
ROW_NAMES = "row names"


@lru_cache(maxsize=1 << 16)
def plain(heading: str) -> str:
    """Without letter case, punctuation or a unit in brackets: 'Time (h)' is 'time'."""
    return re.sub(r"(?<=.)[(\[].*|[\W_]", "", heading.casefold())


def _labels(column: Profile) -> bool:
    return not column.is_fractional()


def _chosen(column: Profile) -> bool:
    """For a heading that is a gene's name too, since a gene's counts are also whole."""
    return not column.is_measured()


def _times(column: Profile) -> bool:
    """In capitals, the heading is more likely a gene's, so the values must show more."""
    return not (column.heading.isupper() or column.is_measured()) or column.is_planned()


def _light(column: Profile) -> bool:
    return not column.heading.isupper() or len(set(column.numbers)) <= 3


@dataclass(frozen=True)
class Role:
    word: str
    """The usual heading, and the setting that names another."""
    others: str = "(?!)"
    """A pattern of other headings, in their `plain` form."""
    holds: Callable[[Profile], bool] = _labels
    """Whether a column's values fit."""

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile(f"{self.word}|{self.others}")

    def fits(self, heading: str) -> bool:
        return self.pattern.fullmatch(plain(heading)) is not None


_NUMBERED = "(id|no|nr|num|number|name|code|label)?"
_UNITS = "hours?|hrs?|minutes?|mins|seconds?|days?|weeks?"
_TIMES = f"(sampling|elapsed)?time(s|points?)?(in)?({_UNITS}|[hdsm]|min|sec|zt|ct)?"
_REPLICATES = "(bio|biological|tech|technical)?rep(licate)?s?" + _NUMBERED

TIME = Role("time", f"{_TIMES}|pseudotime[0-9]*|elapsed", _times)
TIME_UNIT = Role("time", f"{_UNITS}|zt|hpi|dpi|hpf|dpf", _times)
# Also names of genes, so they mean time only in the first column.
TIME_SYMBOL = Role("time", "t|ct|h|min|da[gps]", _times)
DATE = Role("date", "(sampl(e|ing)|collection)date|datetime|timestamp", lambda c: bool(c.head))
YEAR = Role("year", "yr|yyyy", lambda column: bool((column.numbers >= 1600).any()))
MONTH, DAY, HOUR = Role("month", "mon?|mm"), Role("day", "dd"), Role("hour", "hr|hh")
DAY_OF_YEAR = Role("doy", "dayofyear|yday|julian(day)?")

SERIES = Role("series")
CONDITION = Role(
    "series", "(series|experiment|condition|treatment|genotype|strain)" + _NUMBERED, _chosen
)
REPLICATE = Role("replicate", _REPLICATES, _chosen)
LIGHT = Role("light", holds=_light)
PERTURBATION = (
    Role("knockout", "knockouts|knockedout"),
    Role("knockdown", "knockdowns|knockeddown"),
    Role("overexpression", "overexpressions|overexpressed"),
)
OF_SAMPLES = (TIME, SERIES, REPLICATE, LIGHT, *PERTURBATION)

VARIABLE = Role(
    "variable",
    "(variable|gene|target|transcript|protein|probe|probeset|metabolite|feature|locus|symbol"
    "|assay|detector|species|taxon|otu|asv)(id|name|symbol|code)?|name|idref|entrez(id)?",
)
SPECIES = Role(
    "species", "(species|taxon|taxa|spp?|otu|asv)(id|name|code)?|scientificname|variable"
)
CYCLES = Role("ct", "(mean)?c[tqp](mean|value)?")
LEVEL = Role("value", f"values|expression|expr|level|signal|intensity|{CYCLES.others}")
ABUNDANCE = Role(
    "value",
    "abundance|(individual)?counts?|(percent|pct)?cover(class|percent|pct)?|biomass|density"
    "|individuals|organismquantity|presence|n",
)
STATUS = Role("status", "occurrence(status)?|presen(t|ce)(absence)?|detected|observed|found|seen")
SURVEYED = Role("surveyed", "censused|sampled|visited", lambda c: c.words <= {"0", "1", *ANSWERS})
SITE_PROPERTY = Role(
    "environment",
    "(soil|water|air|site|plot|mean|max|min)?(depth|elev(ation)?|alt(itude)?|slope|aspect|area"
    "|temp(erature)?|ph(h2o|kcl|cacl2)?|salinity|moisture|rain(fall)?|precip(itation)?|distance"
    "|effort|duration|(number|no)ofspecies|speciesrichness|cover.*layer|totalcover|bareground)"
    "(in)?(c?m|mm|km|m2|ft|masl|c|deg|min)?",
)

SITE = Role(
    "site",
    "id|[fo]id|objectid|(sub)?(site|plot|quadrat|sample|station|transect|trap|relev[eé]|stand"
    "|core|locality|location|point|block)s?" + _NUMBERED,
)
# Fewer words, for a series: there 'TRAP' is a gene.
SAMPLE = Role("sample", "id|(sample|library|animal|mouse|subject|plant|site|plot)s?" + _NUMBERED)
VISIT = Role("layer", f"layers|strat(um|a)|{TIME.others}|{_REPLICATES}|surveyed|{SURVEYED.others}")
BOOKKEEPING = Role("date", "month|day|season|visit|observer|batch|plate|well|richness")
COUNTER = Role("year", "cycle" + _NUMBERED, _chosen)
ROW_NUMBER = Role("index", "no|nr|(row|line)(no|nr|number|id)?", _chosen)
REMARK = Role("notes", "note|comments?|remarks?|description")
# What read counters put beside a matrix's samples.
ANNOTATION = Role(
    "chr", "chrom(osome)?|seqnames?|start|end|strand|width|(gene|effective)?length|gc"
)
SUMMARY = Role("total", "(row|col|column|grand)?(total|sum|mean|average|median)s?|avg")
_STATISTIC = Role("sd", f"{SUMMARY.others}|sem?|std?(dev|err)?|cv|var(iance)?|(min|max)(imum)?|n")

LONGITUDE = Role("longitude", "(decimal)?(longitude|long?|lng)(dd|deg|wgs84)?")
LATITUDE = Role("latitude", "(decimal)?(latitude|lat)(dd|deg|wgs84)?")
# In order of preference: planar coordinates need no projection.
AXES = (
    (Role("x"), Role("y")),
    tuple(Role(at, f"{at}(coord|coordinate|pos|c?m|km|utm)|(coord|pos){at}") for at in "xy"),
    (Role("x", "(utm)?east(ing)?m?|utm(x|ew?)"), Role("y", "(utm)?north(ing)?m?|utm(y|ns?)")),
    (LONGITUDE, LATITUDE),
)
_AXIS_WORD = re.compile(
    r"(?i)[xy]|lat(itude)?|lon(g|gitude)?|lng|(east|north)(ing)?|utm|gps|coord(inate)?s?|geometry"
    r"|wkt|row|col(umn)?|gridref"
)

REGULATOR = Role(
    "regulator",
    "(regulator|source|from|tf|parent)s?(gene|node|species|name|id)?|transcriptionfactors?"
    "|regulatorygene|(gene|node|species|v)1",
)
TARGET = Role("target", "(target|to|child)s?(gene|node|species|name|id)?|(gene|node|species|v)2")

# By the ending of its second word, which 'Organic matter' lacks.
LATIN_NAME = re.compile(
    r"(?!(Soil|Water|Air|Total|Mean|Leaf|Organic)[ _.])"
    r"[A-Z][a-z]+[ _.](spp?|[a-z]{2,}([aix]|ae|[aeiu]s|um|ns|o[nr]|(ns|al|ar)e))\b"
)


def is_known(heading: str) -> bool:
    known = (*OF_SAMPLES, TIME_UNIT, CONDITION, VARIABLE, SPECIES, LEVEL, ABUNDANCE, SITE)
    return any(role.fits(heading) for role in sum(AXES, known))


def hints_at_axis(heading: str) -> bool:
    """Whether any word of it, as in 'POINT_X' or 'Lat_N', is one that coordinates go by."""
    return any(map(_AXIS_WORD.fullmatch, re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", heading)))


def summaries(labels: Iterable[str]) -> list[str]:
    """Those like 'Total' or 'Mean', and beside them 'SD' or 'MAX', which alone may be genes."""
    runs = groupby(labels, lambda label: label[:1].isalpha() and _STATISTIC.fits(label))
    found = (list(run) for fits, run in runs if fits)
    return [label for run in found if any(map(SUMMARY.fits, run)) for label in run]
