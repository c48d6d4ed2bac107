"""Where the sites are, on a plane."""

from collections.abc import Iterator, Sequence

import numpy as np

from tanglebank.arrays import Floats
from tanglebank.data.forms import Projection
from tanglebank.data.numbers import complete_numbers
from tanglebank.data.reader_settings import SurveySettings
from tanglebank.data.roles import AXES, LATITUDE, LONGITUDE
from tanglebank.data.table import Table
from tanglebank.errors import listed

# In metres from a survey's middle. Within it, the projection stretches no distance by 4% or more.
MAX_REACH = 3_000_000


def axis_pairs(table: Table) -> Iterator[list[str]]:
    """Each pair of columns that is headed like coordinates, the best first."""
    pairs = (pair for pair in AXES if all(map(table.headed, pair)))
    return ([heading for axis in pair if (heading := table.one(axis))] for pair in pairs)


def axis_columns(table: Table, named: Sequence[str] = ()) -> list[str]:
    """The table's columns of coordinates, if it has them."""
    if not named:
        return next(axis_pairs(table), [])
    found = [heading for name in named if (heading := table.spelling(name))]
    return found if len(found) == len(named) else []


def read_places(table: Table, axes: list[str], settings: SurveySettings) -> Floats:
    """(sites, 2), in metres if the table gives degrees."""
    if LATITUDE.fits(axes[0]) and LONGITUDE.fits(axes[-1]):
        axes = axes[::-1]
    places = np.zeros((len(table), 2))
    for axis, heading in enumerate(table.use(axes, "coordinates")):
        places[:, axis] = complete_numbers(table, heading)
    table.reading.form.axes = tuple(axes)

    degrees = settings.degrees
    if degrees is None:
        degrees = len(axes) == 2 and LONGITUDE.fits(axes[0]) and LATITUDE.fits(axes[1])
        if not degrees and _look_like_degrees(places):
            raise table.fault(
                f"{listed(axes)} look like longitude and latitude. Set degrees=true if they are, "
                "in that order, or degrees=false."
            )
    if not degrees:
        table.note("The coordinates were taken to lie on a plane; see `degrees`.")
        return places
    for row, axis in np.argwhere(np.abs(places) > [360, 90])[:1]:
        message = f"{places[row, axis]:g} is no angle on the globe. For a plane, set degrees=false."
        raise table.fault(message, row, axes[axis])
    projection = table.reading.form.projection = Projection.around(*np.radians(places).T)
    places = projection.places(*np.radians(places).T)
    reach = np.hypot(*places.T)
    if reach.max() > MAX_REACH:
        raise table.fault(
            f"the site lies {reach.max() / 1000:,.0f} km from the middle of the survey. Past "
            f"{MAX_REACH / 1000:,.0f} km, no flat map keeps the distances true. Analyse each "
            "region on its own, or set coordinates='none' to do without distances.",
            int(reach.argmax()),
        )
    table.note("Longitude and latitude were projected; distances and `radius` are metres.")
    return places


def _look_like_degrees(places: Floats) -> bool:
    """A patch much smaller than its distance from the origin, within the range of angles."""
    spans, nearest = np.ptp(places, axis=0), np.abs(places).min(axis=0)
    return bool((spans > 0).all() and (spans < 1).all() and 5 < nearest.max() <= 180)
