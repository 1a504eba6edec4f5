"""Uniformity by definition, in plain NumPy, and conditions read by Python instead of the C front end."""

import re
from types import SimpleNamespace

import numpy as np


def shapes(most):
    return [
        (x, y, z)
        for x in range(1, most + 1)
        for y in range(1, most // x + 1)
        for z in range(1, most // (x * y) + 1)
    ]


def is_uniform(value, shape, wave, when=None):
    """`value` and `when` map the thread ids, the shape and the wave size to an array."""
    across, down, deep = shape
    linear = np.arange(across * down * deep)
    ids = SimpleNamespace(x=linear % across, y=linear // across % down, z=linear // (across * down))
    block = SimpleNamespace(x=across, y=down, z=deep)
    counted = when(ids, block, wave) if when else linear >= 0
    values, waves = value(ids, block, wave)[counted], (linear // wave)[counted]
    return not ((np.diff(values) != 0) & (np.diff(waves) == 0)).any()


def reader(condition):
    """For numbers that are not negative and do not overflow, on which C and Python agree."""
    for c, python in {"&&": "and", "||": "or", "(size_t)": "", "true": "True", "false": "False"}.items():
        condition = condition.replace(c, python)
    assert not re.search(r"/|!(?!=)", condition)
    code = compile(condition, "<condition>", "eval")

    def holds(shape, wave, grid=1, **arguments):
        block = SimpleNamespace(**dict(zip("xyz", shape, strict=True)))
        return bool(
            eval(code, {"blockDim": block, "gridDim": SimpleNamespace(x=grid), "warpSize": wave, **arguments})
        )

    return holds
