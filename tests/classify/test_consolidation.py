from collections import Counter

import numpy as np
import pytest
from scipy.stats import entropy

from sharc_viz.catalog.catalog import read_catalog
from sharc_viz.catalog.color_choice import parse_colors
from sharc_viz.catalog.simulated import simulated_catalog
from sharc_viz.classify.classification import classify_map
from sharc_viz.classify.consolidation import (
    METHOD_NAMES,
    Consolidation,
    consolidate,
    consolidated_probabilities,
    consolidation_sets,
)
from sharc_viz.errors import SharcError
from sharc_viz.projection.maps import make_map
from sharc_viz.projection.space import ColorSpace


def verdict(row, method):
    voters = [each for each in row if not np.isnan(each).any()]
    if not voters:
        return -1
    if method == "lowest_entropy":
        surest = min(voters, key=entropy)
        return surest.argmax() if entropy(surest) <= 0.3 else -1
    (winner, most), *others = Counter(each.argmax() for each in voters).most_common()
    return winner if not others or (method == "majority" and others[0][1] < most) else -1


def classify_sets(catalog):
    return tuple(classify_map(make_map(ColorSpace(catalog, each))) for each in consolidation_sets(catalog))


@pytest.mark.parametrize("method", METHOD_NAMES)
def test_methods_equal_a_count_row_by_row(method):
    random = np.random.default_rng(0)
    probabilities = random.dirichlet([0.3] * 3, size=(4, 300))
    probabilities[random.random((4, 300)) < 0.4] = np.nan
    expected = [verdict(row, method) for row in probabilities.swapaxes(0, 1)]
    assert consolidate(probabilities, method.replace("_", " "), 0.3).tolist() == expected


def test_probabilities_are_the_mean_or_the_surest_of_those_who_vote():
    blank = [np.nan, np.nan]
    probabilities = [[[0.6, 0.4], blank], [blank, blank], [[0, 1], blank]]
    np.testing.assert_allclose(consolidated_probabilities(probabilities, "majority"), [[0.3, 0.7], blank])
    np.testing.assert_allclose(consolidated_probabilities(probabilities, "lowest-entropy"), [[0, 1], blank])


@pytest.mark.parametrize(
    "arguments",
    [([[0.5, 0.5]],), ([[[50, 50]]],), ([[["a"]]],), ([[[1, 0]]], "best"), ([[[1, 0]]], "lowest_entropy", -1)],
)
def test_bad_input_is_refused(arguments):
    with pytest.raises(SharcError):
        consolidate(*arguments)


def test_outliers_differ_from_rows_without_colors():
    table = simulated_catalog(1500).table.read(["gmag", "rmag", "imag", "zmag", "W1mag", "Hclass"]).to_pandas()
    table.loc[:9, "imag"] = np.nan
    table.loc[10:19, "gmag"] = np.nan
    joined = Consolidation(classify_sets(read_catalog(table)), "alternative")
    votes = np.array([each.predicted for each in joined.classifications])
    disagree = np.array([len(set(row) - {-1}) > 1 for row in votes.T])
    assert joined.column.categories[3] == "Outlier" and len(set(joined.column.colors)) == 4
    assert disagree.any() and np.array_equal(joined.column.values == 3, disagree)
    assert not joined.column.known[:10].any() and joined.column.known[10:20].all()
    assert joined.outlier_share == pytest.approx(disagree.sum() / (votes.max(axis=0) >= 0).sum())
    assert joined.scores.confusion[:, -1].sum() == (disagree & joined.classifications[0].map.space.held_out).sum()


def test_cpz_gets_its_published_sets_unless_bands_are_chosen():
    catalog = simulated_catalog(1500)
    assert [each.name for each in consolidation_sets(catalog)] == ["STAR", "GAL", "QSO"]
    chosen = consolidation_sets(catalog.with_roles(bands="g,r,z"))
    assert len({each.colors for each in chosen}) == 3
    assert {band for each in chosen for band in each.bands} == {"gmag", "rmag", "zmag"}


def test_typed_colors_get_three_different_sets():
    catalog = simulated_catalog(1500)
    base = parse_colors("u-g, g-r, r-i, i-z", catalog)
    sets = consolidation_sets(catalog, base)
    assert sets[0] == base and len({each.colors for each in sets}) == 3


def test_the_vote_is_no_worse_than_the_default_set(data):
    classifications = classify_sets(read_catalog(data / "sdss_wise.csv.gz"))
    assert Consolidation(classifications).scores.accuracy.value >= classifications[0].scores.accuracy.value
