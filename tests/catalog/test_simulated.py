import numpy as np
import pytest
from scipy.stats import spearmanr
from sklearn.decomposition import PCA
from sklearn.neighbors import KNeighborsClassifier

from sharc_viz.catalog.simulated import MIN_ROWS, _simulate, simulate, simulated_catalog
from sharc_viz.catalog.simulated.photometry import luminosity_distance_pc
from sharc_viz.errors import SharcError

STAR, GALAXY, QUASAR = 0, 1, 3
TOTAL_BANDS = ["u", "g", "r", "i", "z", "Y", "J", "H", "K", "W1", "W2"]
APERTURE_BANDS = ["u3", "g3", "r3", "i3", "Z3", "Y3", "J3", "H3", "K3"]
STAR_COLOR_SET = (
    "K-Y3 K-J3 K-Z3 K-H3 J3-K3 Y3-K3 J3-W1 Y3-W1 J-K H3-K3 H3-W1 Y-K H-Y3 Y3-W2 J3-W2 i-g3 Z3-W1 Z3-K3 z-u3 H-J3"
)


@pytest.fixture(scope="module")
def rows():
    return simulate().table.to_pandas().join(simulate().truth.to_pandas())


@pytest.fixture(scope="module")
def stars(rows):
    return rows[rows.Hclass == STAR]


@pytest.fixture(scope="module")
def galaxies(rows):
    return rows[rows.Hclass == GALAXY]


@pytest.fixture(scope="module")
def quasars(rows):
    return rows[rows.Hclass == QUASAR]


def color(rows, name):
    first, second = name.split("-")
    return rows[f"{first}mag"] - rows[f"{second}mag"]


def test_columns_are_those_of_cpz_in_its_order():
    magnitudes = [f"{prefix}{band}mag" for band in TOTAL_BANDS + APERTURE_BANDS for prefix in ("", "e_")]
    radii = ["Yhlr", "Jhlr", "Hhlr", "Khlr"]
    schema = simulate().table.schema
    assert schema.names == ["id", "RAdeg", "DEdeg", "z", "Hclass", *magnitudes, *radii]
    units = [schema.field(name).metadata[b"unit"] for name in ("RAdeg", "e_W1mag", "Khlr")]
    assert units == [b"deg", b"mag", b"arcsec"]


def test_classes_have_the_totals_of_cpz_and_are_shuffled(rows):
    assert rows.Hclass.value_counts().to_dict() == {STAR: 7_731, GALAXY: 36_763, QUASAR: 4_192}
    assert set(rows.Hclass[:100]) == {STAR, GALAXY, QUASAR}


def test_it_says_that_it_is_simulated(rows):
    assert b"seed 7" in simulate(100, seed=7).table.schema.metadata[b"simulated"]
    assert rows.id[0] == "SIM-000001"
    assert rows.id.is_unique


def test_the_seed_decides_every_value():
    assert simulate(500, seed=1) == _simulate.__wrapped__(500, seed=1)
    assert simulate(500, seed=1).table["rmag"] != simulate(500, seed=2).table["rmag"]


def test_it_is_drawn_once_however_it_is_asked_for():
    assert simulate() is simulate(48_686, seed=0)


@pytest.mark.parametrize("n_rows", [MIN_ROWS, 48_686])
def test_every_class_is_present_and_every_measurement_finite(n_rows):
    table = simulate(n_rows).table.to_pandas().drop(columns="id")
    assert len(table) == n_rows
    assert table.Hclass.nunique() == 3
    assert np.isfinite(table.to_numpy()).all()


def test_too_few_rows_are_refused():
    with pytest.raises(SharcError, match="at least 10 rows"):
        simulate(3)


def test_it_reads_as_a_catalog():
    catalog = simulated_catalog(500)
    assert len(catalog) == 500
    assert catalog.simulated
    roles = catalog.roles
    assert (roles.id, roles.ra, roles.dec) == ("id", "RAdeg", "DEdeg")
    assert (roles.label, roles.redshift) == ("Hclass", "z")


def test_one_field_lies_across_ra_zero(rows):
    assert 0 <= rows.RAdeg.min() < 0.1
    assert 359.9 < rows.RAdeg.max() < 360


def test_truth_is_null_where_it_does_not_apply(rows):
    assert simulate().truth["teff_k"].null_count == 36_763 + 4_192
    assert rows.parallax_mas.notna().equals(rows.Hclass == STAR)
    assert rows.log_ssfr.notna().equals(rows.Hclass == GALAXY)
    assert rows.redshift.notna().equals(rows.Hclass != STAR)
    np.testing.assert_allclose(rows.z, rows.redshift.fillna(0), atol=1e-5)


def test_distances_agree_with_the_standard_cosmology():
    distance_mpc = luminosity_distance_pc(np.array([0.1, 1, 3])) / 1e6
    np.testing.assert_allclose(distance_mpc, [460.3, 6607.7, 25422.7], rtol=2e-3)


def test_cooler_stars_are_redder(stars):
    assert spearmanr(stars.teff_k, color(stars, "g-i")).statistic < -0.98


def test_solar_twins_look_like_the_sun(stars):
    twins = stars[stars.teff_k.between(5700, 5850) & stars.logg.between(4.39, 4.49)]
    assert twins.abs_g_mag.median() == pytest.approx(4.67, abs=0.2)
    assert color(twins, "g-r").median() == pytest.approx(0.45, abs=0.1)


def test_cool_stars_are_dwarfs_or_far_brighter_giants(stars):
    cool = stars[stars.teff_k.between(4200, 4900)]
    assert cool.abs_g_mag[cool.logg < 3].max() + 3 < cool.abs_g_mag[cool.logg > 4].min()
    assert (stars.teff_k < 3900).mean() > 0.2


def test_stars_are_as_bright_as_their_parallax_says(stars):
    g_mag = stars.abs_g_mag + 10 - 5 * np.log10(stars.parallax_mas)
    assert (g_mag - stars.rmag)[stars.teff_k > 4500].abs().quantile(0.95) < 0.2


def test_star_forming_galaxies_are_bluer_dustier_and_more_often_spiral(galaxies):
    nearby = galaxies[galaxies.z.between(0.1, 0.15)]
    blue, red = nearby[nearby.log_ssfr > -10.5], nearby[nearby.log_ssfr < -11.5]
    assert color(blue, "u-r").median() + 0.5 < color(red, "u-r").median()
    assert blue.log_dust_luminosity.median() > red.log_dust_luminosity.median() + 0.5
    assert blue.spiral_fraction.median() > 0.6 > 0.3 > red.spiral_fraction.median()
    assert (galaxies.spiral_fraction + galaxies.elliptical_fraction).between(0, 1).all()


def test_massive_galaxies_are_brighter(galaxies):
    shell = galaxies[galaxies.z.between(0.2, 0.22)]
    assert spearmanr(shell.log_stellar_mass, shell.Kmag).statistic < -0.9


def test_the_4000_angstrom_break_reddens_quiescent_galaxies_with_redshift(galaxies):
    red = galaxies[(galaxies.log_ssfr < -11.5) & (galaxies.z < 0.4)]
    assert spearmanr(red.z, color(red, "g-r")).statistic > 0.9


def test_galaxies_spill_out_of_the_aperture(stars, galaxies):
    assert color(galaxies, "K3-K").median() > color(stars, "K3-K").median() + 0.1
    assert spearmanr(galaxies.Khlr, color(galaxies, "K3-K")).statistic > 0.7


def test_quasars_have_a_mid_infrared_excess(stars, galaxies, quasars):
    star, galaxy, quasar = (color(part, "W1-W2").median() for part in (stars, galaxies, quasars))
    assert star < galaxy < 0 < quasar


def test_distant_quasars_drop_out_of_the_u_band(quasars):
    u_g = color(quasars, "u-g")
    assert u_g[quasars.z.between(1, 2)].median() < 0.5
    assert u_g[quasars.z > 3.2].median() > 1.5


def test_noise_grows_with_magnitude(rows):
    assert rows.e_rmag[rows.rmag > 23].median() > 5 * rows.e_rmag[rows.rmag < 18].median()


def test_classes_overlap_about_as_much_as_in_cpz(rows):
    colors = np.column_stack([color(rows, name) for name in STAR_COLOR_SET.split()])
    low, high = np.percentile(colors, [0.1, 99.9], axis=0)
    points = PCA(2).fit_transform((colors - low) / (high - low))
    held_out = rows.index < len(rows) // 5
    classifier = KNeighborsClassifier(100).fit(points[~held_out], rows.Hclass[~held_out])
    assert 0.02 < 1 - classifier.score(points[held_out], rows.Hclass[held_out]) < 0.04
