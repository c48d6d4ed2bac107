"""Where the sites are, on a plane."""

from collections.abc import Sequence

import numpy as np

from tanglebank.arrays import Floats
from tanglebank.data.headings import AXES, LATITUDE, LONGITUDE
from tanglebank.data.numbers import complete_numbers
from tanglebank.data.survey_settings import SurveySettings
from tanglebank.data.table import Table
from tanglebank.errors import listed

EARTH_RADIUS = 6_371_008.8
# Up to this error in distances, meridians are drawn parallel, which keeps a grid a grid.
MAX_STRETCH = 0.002
# In metres from a survey's middle. Within it, the projection stretches no distance by 4% or more.
MAX_REACH = 3_000_000


def axis_columns(table: Table, named: Sequence[str] = ()) -> list[str]:
    """The table's columns of coordinates, if it has them."""
    if named:
        found = [heading for name in named if (heading := table.spelling(name))]
        return found if len(found) == len(named) else []
    for pair in AXES:
        if all(table.find(axis) for axis in pair):
            return [heading for axis in pair if (heading := table.one(axis))]
    return []


def all_axis_columns(table: Table) -> list[str]:
    """Every pair that the table has: none of them is a species."""
    pairs = (pair for pair in AXES if all(table.find(axis) for axis in pair))
    return [heading for pair in pairs for axis in pair if (heading := table.one(axis))]


def read_places(table: Table, axes: list[str], settings: SurveySettings) -> Floats:
    """(sites, 2), in metres if the table gives degrees."""
    if LATITUDE.fits(axes[0]) and LONGITUDE.fits(axes[-1]):
        axes = axes[::-1]
    places = np.zeros((len(table), 2))
    for axis, heading in enumerate(axes):
        places[:, axis] = complete_numbers(table, heading)
    table.use(axes, "coordinates")

    degrees = settings.degrees
    if degrees is None:
        degrees = len(axes) == 2 and LONGITUDE.fits(axes[0]) and LATITUDE.fits(axes[1])
        if not degrees and _look_like_degrees(places):
            raise table.fault(
                f"{listed(axes)} look like longitude and latitude. Set degrees=true if they are, "
                "in that order, or degrees=false."
            )
    if not degrees:
        table.reading.note("The coordinates were taken to lie on a plane; see `degrees`.")
        return places
    for row, axis in np.argwhere(np.abs(places) > [360, 90])[:1]:
        message = f"{places[row, axis]:g} is no angle on the globe. For a plane, set degrees=false."
        raise table.fault(message, row, axes[axis])
    places = _projected(*np.radians(places).T)
    reach = np.hypot(*places.T)
    if reach.max() > MAX_REACH:
        raise table.fault(
            f"the site lies {reach.max() / 1000:,.0f} km from the middle of the survey. Past "
            f"{MAX_REACH / 1000:,.0f} km, no flat map keeps the distances true. Analyse each "
            "region on its own, or set coordinates='none' to do without distances.",
            int(reach.argmax()),
        )
    table.reading.note("Longitude and latitude were projected; distances and `radius` are metres.")
    return places


def _look_like_degrees(places: Floats) -> bool:
    """A patch much smaller than its distance from the origin, within the range of angles."""
    spans, nearest = np.ptp(places, axis=0), np.abs(places).min(axis=0)
    return bool((spans > 0).all() and (spans < 1).all() and 5 < nearest.max() <= 180)


def _projected(longitude: Floats, latitude: Floats) -> Floats:
    """Equirectangular for a small area, and otherwise azimuthal equidistant about its middle."""
    # Measured from a site, so that a survey may lie across the date line.
    east = (longitude - longitude.min() + np.pi) % (2 * np.pi) - np.pi
    east -= (east.min() + east.max()) / 2
    middle = (latitude.min() + latitude.max()) / 2
    if np.abs(np.cos(latitude) / np.cos(middle) - 1).max() < MAX_STRETCH and np.ptp(east) < 0.1:
        return EARTH_RADIUS * np.column_stack([east * np.cos(middle), latitude - middle])
    x = np.cos(latitude) * np.sin(east)
    y = np.cos(middle) * np.sin(latitude) - np.sin(middle) * np.cos(latitude) * np.cos(east)
    up = np.sin(middle) * np.sin(latitude) + np.cos(middle) * np.cos(latitude) * np.cos(east)
    arc = np.arctan2(np.hypot(x, y), up)
    return EARTH_RADIUS * np.column_stack([x, y]) / np.sinc(arc / np.pi)[:, None]
