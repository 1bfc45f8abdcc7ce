"""The literals here come from statsmodels and scikit-learn, or are worked out beside them."""

import pytest

from core.qualification.measures import CalibrationSums, Rate, mcnemar, rate_of


# statsmodels: proportion_confint(count, of, method="wilson")
@pytest.mark.parametrize(
    ("count", "of", "low", "high"),
    [
        (0, 12, 0.0, 0.24249400665524096),
        (12, 12, 0.7575059933447589, 1.0),
        (9, 12, 0.46769466506643426, 0.9110583316059453),
        (1, 1, 0.2065493143772374, 1.0),
        (81, 263, 0.2552885198782742, 0.36620957698280004),
        (1, 29, 0.006113214292762667, 0.17175521879320294),
    ],
)
def test_wilson_intervals(count, of, low, high):
    rate = rate_of([True] * count + [False] * (of - count))
    assert (rate.count, rate.of) == (count, of)
    assert (rate.low, rate.high) == pytest.approx((low, high), abs=1e-12)


def test_no_observation_rules_nothing_out():
    assert rate_of([]) == Rate(0, 0, 0.0, 1.0)
    assert CalibrationSums().calibration() is None


# statsmodels: mcnemar([[1, gained], [lost, 1]], exact=True).pvalue
@pytest.mark.parametrize(
    ("gained", "lost", "p_value"),
    [
        (0, 0, 1.0),
        (1, 0, 1.0),
        (5, 0, 0.0625),
        (2, 8, 0.109375),
        (4, 4, 1.0),
        (480, 560, 0.014259079095385853),
    ],
)
def test_mcnemar(gained, lost, p_value):
    assert mcnemar(gained, lost) == pytest.approx(p_value, rel=1e-9)


def test_calibration():
    probabilities = [0.95, 0.9, 1.0, 0.85, 0.7, 0.65, 0.62, 0.55, 0.35, 0.5]
    agreed = [True, True, True, False, True, False, True, False, False, True]
    sums = CalibrationSums()
    for answer in zip(probabilities, agreed, strict=True):
        sums.add(*answer)
    found = sums.calibration()
    # scikit-learn: brier_score_loss, and calibration_curve(n_bins=5)
    assert found.brier == pytest.approx(0.20669)
    means = [each.mean_probability for each in found.bins]
    assert means == pytest.approx([0.35, 0.525, 0.65666667, 0.925])
    counts = [(each.agreed.count, each.agreed.of) for each in found.bins]
    assert counts == [(0, 1), (1, 2), (2, 3), (3, 4)]
    # (|0.35 - 0| + |1.05 - 1| + |1.97 - 2| + |3.70 - 3|) / 10
    assert found.error == pytest.approx(0.113)
