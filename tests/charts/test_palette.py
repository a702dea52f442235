"""The colours can be told apart, from each other and from the page, by colour-blind readers too."""

import tomllib
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest

from hdexplore.charts import palette

CONFIG = tomllib.loads((Path(__file__).parents[2] / ".streamlit" / "config.toml").read_text())
MEANINGS = (*(colour for colour, _ in palette.VERDICTS.values()), palette.LASSO, palette.TRUTH)

# On linear RGB, from Machado, Oliveira and Fernandes (2009), at full severity.
VISION = {
    "usual": np.eye(3),
    "protanopia": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deuteranopia": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritanopia": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}
# The two steps of Ottosson's Oklab.
TO_CONES = [[0.4122, 0.5363, 0.0514], [0.2119, 0.6807, 0.1074], [0.0883, 0.2817, 0.6300]]
TO_OKLAB = [[0.2105, 0.7936, -0.0041], [1.9780, -2.4286, 0.4506], [0.0259, 0.7828, -0.8087]]
OKABE_ITO = ("#0072b2", "#e69f00", "#56b4e9", "#009e73", "#f0e442", "#d55e00", "#cc79a7")


def linear(colour):
    values = np.array(list(bytes.fromhex(colour[1:]))) / 255
    return np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)


def least_distance(colours):
    """Between any two, in any kind of vision."""

    def seen(colour, vision):
        return TO_OKLAB @ np.cbrt(TO_CONES @ np.clip(vision @ linear(colour), 0, 1))

    return min(
        np.linalg.norm(seen(one, vision) - seen(other, vision))
        for one, other in combinations(colours, 2)
        for vision in VISION.values()
    )


@pytest.mark.parametrize(
    "colours", [MEANINGS, palette.SERIES, (palette.NEGATIVE, palette.POSITIVE)]
)
def test_colours_lie_as_far_apart_as_those_of_okabe_and_ito(colours):
    assert least_distance(colours) >= least_distance(OKABE_ITO)


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_marks_stand_out_from_the_page(theme):
    def brightness(colour):
        return linear(colour) @ [0.2126, 0.7152, 0.0722] + 0.05

    page = brightness(CONFIG["theme"][theme]["backgroundColor"])
    for colour in (*MEANINGS, *palette.SERIES, *palette.PALETTES[theme]["evidence"]):
        assert max(brightness(colour) / page, page / brightness(colour)) >= 3, colour
