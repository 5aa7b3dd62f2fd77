"""Student's 95% interval."""

import numpy as np

_Z = 1.959963984540054
_FIRST_T_QUANTILES = (12.7062, 4.3027, 3.1824, 2.7764, 2.5706, 2.4469, 2.3646, 2.3060)


def t_quantile(freedom: int) -> float:
    """The 97.5% point of Student's t, by the Cornish-Fisher expansion where that is close.

    >>> round(t_quantile(29), 4)
    2.0452
    """
    if 0 < freedom <= len(_FIRST_T_QUANTILES):
        return _FIRST_T_QUANTILES[freedom - 1]
    terms = (_Z**3 + _Z) / 4, (5 * _Z**5 + 16 * _Z**3 + 3 * _Z) / 96, 2.5558
    return _Z + sum(term / freedom**power for power, term in enumerate(terms, 1))


def ci95_of_mean(figures: np.ndarray) -> float:
    """The half-width of the interval for the mean of independent figures."""
    return float(t_quantile(len(figures) - 1) * figures.std(ddof=1) / len(figures) ** 0.5)
