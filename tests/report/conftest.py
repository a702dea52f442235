import numpy as np
import pytest

import hdexplore as hd


@pytest.fixture(scope="session")
def study():
    """Twenty independent variables, of which g0 and g1 explain `weight`."""
    x = hd.simulate(n=60, p=20, design="independent", rng=3).to_frame()
    x.columns, x.index = [f"g{j}" for j in range(20)], [f"S{i}" for i in range(60)]
    weight = 2 * x["g0"] - 2 * x["g1"] + np.random.default_rng(0).normal(size=60)
    return x.assign(weight=weight).round(3).rename_axis("id")
