"""The headings that users give to columns with a special role."""

import re
from dataclasses import dataclass
from functools import lru_cache

# What messages and settings call an unheaded first column, or a data frame's unnamed index.
ROW_NAMES = "row names"


@lru_cache(maxsize=1 << 16)
def plain(heading: str) -> str:
    """Without letter case, punctuation or a unit in brackets: 'Time (h)' is 'time'."""
    return re.sub(r"(?<=.)[(\[].*|[\W_]", "", heading.casefold())


@dataclass(frozen=True)
class Role:
    word: str
    """The usual heading, and the setting that names another."""
    pattern: re.Pattern[str]

    def fits(self, heading: str) -> bool:
        return self.pattern.fullmatch(plain(heading)) is not None


def role(word: str, others: str = "") -> Role:
    return Role(word, re.compile(f"{word}|{others}" if others else word))


_NUMBERED = "(id|no|nr|num|number|name|code|label)?"
_TIME_UNITS = "hours?|hrs?|minutes?|mins|seconds?|days?|weeks?"

TIME = role(
    "time",
    f"(sampling|elapsed)?time(s|points?)?(in)?({_TIME_UNITS}|[hdsm]|min|sec|zt|ct)?"
    "|pseudotime[0-9]*|elapsed",
)
TIME_UNIT = role("time", f"{_TIME_UNITS}|zt|hpi|dpi|hpf|dpf")
# Also names of genes, so they mean time only in the first column.
TIME_SYMBOL = role("time", "t|ct|h|min")
DATE = role("date", "(sampl(e|ing)|collection)date|datetime|timestamp")
YEAR, MONTH = role("year", "yr|yyyy"), role("month", "mon?|mm")
DAY, HOUR = role("day", "dd"), role("hour", "hr|hh")
DAY_OF_YEAR = role("doy", "dayofyear|yday|julian(day)?")
SERIES = role("series")
CONDITION = role("series", "(series|experiment|condition|treatment|genotype|strain)" + _NUMBERED)
REPLICATE = role("replicate", "(bio|biological|tech|technical)?rep(licate)?s?" + _NUMBERED)
LIGHT = role("light")
PERTURBATION = (
    role("knockout", "knockouts|knockedout"),
    role("knockdown", "knockdowns|knockeddown"),
    role("overexpression", "overexpressions|overexpressed"),
)
SAMPLE_ROLES = (TIME, SERIES, REPLICATE, LIGHT, *PERTURBATION)

VARIABLE = role(
    "variable",
    "(variable|gene|target|transcript|protein|probe|probeset|metabolite|feature|locus|symbol"
    "|assay|detector|species|taxon|otu|asv)(id|name|symbol|code)?|name|idref|entrez(id)?",
)
SPECIES = role(
    "species", "(species|taxon|taxa|spp?|otu|asv)(id|name|code)?|scientificname|variable"
)
CYCLES = role("ct", "(mean)?c[tqp](mean|value)?")
LEVEL = role("value", f"values|expression|expr|level|signal|intensity|{CYCLES.pattern.pattern}")
ABUNDANCE = role(
    "value",
    "abundance|(individual)?counts?|(percent|pct)?cover(class|percent|pct)?|biomass|density"
    "|individuals|organismquantity|presence|n",
)
STATUS = role("status", "occurrence(status)?|presen(t|ce)(absence)?|detected|observed|found|seen")
# By the ending of its second word, which 'Organic matter' lacks.
LATIN_NAME = re.compile(
    r"(?!(Soil|Water|Air|Total|Mean|Leaf|Organic)[ _.])"
    r"[A-Z][a-z]+[ _.](spp?|[a-z]{2,}([aix]|ae|[aeiu]s|um|ns|o[nr]|(ns|al|ar)e))\b"
)
GENUS = role("genus")
LAYER = role("layer", "layers|strat(um|a)")
SITE_PROPERTY = role(
    "environment",
    "(soil|water|air|site|plot|mean|max|min)?(depth|elev(ation)?|alt(itude)?|slope|aspect|area"
    "|temp(erature)?|ph(h2o|kcl|cacl2)?|salinity|moisture|rain(fall)?|precip(itation)?|distance"
    "|effort|duration|(number|no)ofspecies|speciesrichness|cover.*layer|totalcover|bareground)"
    "(in)?(c?m|mm|km|m2|ft|masl|c|deg|min)?",
)

IDENTIFIER = role(
    "site",
    "id|[fo]id|objectid|(sub)?(site|plot|quadrat|sample|station|transect|trap|relev[eé]|stand"
    "|core|locality|location|point|block)s?" + _NUMBERED,
)
# Fewer words, for a series: there 'TRAP' is a gene.
SAMPLE = role("sample", "id|(sample|library|animal|mouse|subject|plant|site|plot)s?" + _NUMBERED)
# What read counters and annotation put beside a matrix's samples.
ANNOTATION = role(
    "annotation", "chr|chrom(osome)?|seqnames?|start|end|strand|width|(gene|effective)?length|gc"
)
ROW_NUMBER = role("index", "no|nr|(row|line)(no|nr|number|id)?")
REMARK = role("notes", "note|comments?|remarks?|description")
BOOKKEEPING = role("date", "month|day|season|visit|observer|batch|plate|well|richness")
# Also names of genes, whose counts are whole numbers too.
COUNTER = role("year", "cycle" + _NUMBERED)
TOTAL = role("total", "(row|grand)?totals?")
SURVEYED = role("surveyed", "censused|sampled|visited")

LONGITUDE = role("longitude", "(decimal)?(longitude|long?|lng)(dd|deg|wgs84)?")
LATITUDE = role("latitude", "(decimal)?(latitude|lat)(dd|deg|wgs84)?")
# In order of preference: planar coordinates need no projection.
AXES = (
    (role("x"), role("y")),
    tuple(
        role(axis, f"{axis}(coord|coordinate|pos|c?m|km|utm)|(coord|pos){axis}") for axis in "xy"
    ),
    (role("x", "(utm)?east(ing)?m?|utm(x|ew?)"), role("y", "(utm)?north(ing)?m?|utm(y|ns?)")),
    (LONGITUDE, LATITUDE),
)

REGULATOR = role(
    "regulator",
    "(regulator|source|from|tf|parent)s?(gene|node|species|name|id)?|transcriptionfactors?"
    "|regulatorygene|(gene|node|species|v)1",
)
TARGET = role("target", "(target|to|child)s?(gene|node|species|name|id)?|(gene|node|species|v)2")

_KNOWN = (*SAMPLE_ROLES, TIME_UNIT, CONDITION, VARIABLE, SPECIES, LEVEL, ABUNDANCE, IDENTIFIER)


def is_known(heading: str) -> bool:
    roles = (*_KNOWN, *(axis for pair in AXES for axis in pair))
    return any(known.fits(heading) for known in roles)


_AXIS_WORD = re.compile(
    r"(?i)[xy]|lat(itude)?|lon(g|gitude)?|lng|(east|north)(ing)?|utm|gps|coord(inate)?s?|geometry"
    r"|wkt|row|col(umn)?|gridref"
)
_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


def hints_at_axis(heading: str) -> bool:
    """Whether any word of it, as in 'POINT_X' or 'Lat_N', is one that coordinates go by."""
    return any(map(_AXIS_WORD.fullmatch, _WORDS.findall(heading)))
