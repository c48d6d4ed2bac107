"""Chains on surveys of three species, in modes that need no coordinates."""

import numpy as np

from tanglebank.models.field.chain import Chain
from tanglebank.models.field.community import Records, lay_out
from tanglebank.models.field.modes import Modes
from tanglebank.models.field.scale_search import Start
from tanglebank.models.field.scales import Scale

CENTRE, FIRST_POWER, USUAL_POWER = 0.3, 0.5, 0.4


def random_modes(community, rng):
    """A tile for each region. If the modes are all of the first band, they are the sites."""
    starts = np.pad(community.counts.cumsum(axis=1), [(0, 0), (1, 0)]).astype(int)
    sites = np.split(np.arange(starts[:, -1].sum()), starts[:-1, -1].cumsum())
    sizes = starts[:, -1] * community.counts[:, 1:].any()
    return [
        Modes(sites[region], region, np.linalg.qr(rng.normal(size=(size, size)))[0], starts[region])
        for region, size in enumerate(sizes)
    ]


def tiny_chain(community, modes, known, sizes, levels, gradients, observation, rng, stretch=1):
    ones = np.ones(3)
    scale = Scale(observation, [], ones, CENTRE * ones, ones, FIRST_POWER * ones, ones)
    start = Start(scale, USUAL_POWER, levels, ones, ones)
    records = Records(None, None, known, start, sizes, observation)
    return Chain(records, lay_out(community, modes, known), gradients, stretch, rng)
