"""The methods by name."""

from pkgutil import resolve_name

from tanglebank.errors import require_known
from tanglebank.methods.method import Method

METHODS = {
    "hbr": "hbr:Hbr",
    "hbr_light": "hbr_light:HbrLight",
    "hbr_cps": "hbr_cps:HbrCps",
    "hbr_cps_coupled": "hbr_cps:HbrCpsCoupled",
    "hbr_nl": "hbr_nl:HbrNl",
    "nhdbn": "nhdbn:Nhdbn",
    "nhdbn_coupled": "nhdbn:NhdbnCoupled",
    "bram": "spatial:Bram",
    "bramp": "spatial:Bramp",
    "lasso": "lasso:Lasso",
    "elastic_net": "elastic_net:ElasticNet",
    "tesla": "tesla:Tesla",
    "ard_sbr": "ard_sbr:ArdSbr",
    "correlation": "correlation:Correlation",
    "ggm": "ggm:Ggm",
    "bsa": "bsa:Bsa",
    "ssm": "ssm:Ssm",
    "gp": "gp:Gp",
    "aracne": "aracne:Aracne",
    "mbn": "mbn:Mbn",
    "bge": "bge:Bge",
    "banjo": "banjo:Banjo",
    "forest": "forest:Forest",
    "kinetic": "kinetic:Kinetic",
    "regulon": "regulon:Regulon",
    "field": "field:Field",
    "ensemble": "ensemble:Ensemble",
    "plugin": "plugin:Plugin",
}


def method_class(name: str) -> type[Method]:
    require_known([name], METHODS, "There is no method")
    return resolve_name(f"tanglebank.methods.{METHODS[name]}")
