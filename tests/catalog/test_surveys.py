"""Roles and bands, for columns named as the surveys name them."""

import numpy as np
import pyarrow as pa
import pytest

from sharc_viz.catalog.catalog import read_catalog
from sharc_viz.catalog.color_choice import color_sets

N_ROWS = 60
VALUES = {
    "mag": lambda rng: rng.uniform(15, 22, N_ROWS),
    "small": lambda rng: rng.uniform(0.01, 0.9, N_ROWS),
    "flux": lambda rng: rng.uniform(8, 30, N_ROWS),
    "int": lambda rng: rng.integers(8, 30, N_ROWS),
    "id": lambda rng: 1237651735760142396 + rng.permutation(N_ROWS),
    "ra": lambda rng: rng.uniform(0, 360, N_ROWS),
    "dec": lambda rng: rng.uniform(10, 30, N_ROWS),
    "cls": lambda rng: rng.choice(["STAR", "GALAXY", "QSO"], N_ROWS),
    "morph": lambda rng: rng.choice([3, 6], N_ROWS),
    "tractor": lambda rng: rng.choice(["PSF", "REX", "DEV"], N_ROWS),
}


def each(templates, filters):
    filters = filters.split() if " " in filters else filters
    return " ".join(template.format(name) for template in templates.split() for name in filters) + " "


def survey(**columns):
    rng = np.random.default_rng(0)
    values = {name: VALUES[kind](rng) for kind, names in columns.items() for name in names.split()}
    return read_catalog(pa.table(values))


SPLUS = "u J0378 J0395 J0410 J0430 g J0515 r J0660 i J0861 z"
# Columns by what they hold; then the default bands, their filters, and id, ra, dec, label and redshift.
# fmt: off
SURVEYS = {
    "SDSS SpecPhoto": (
        {"id": "specObjID objID", "ra": "ra l", "dec": "dec b", "morph": "type", "cls": "sourceType class",
         "mag": each("psfMag_{} fiberMag_{} petroMag_{} modelMag_{} cModelMag_{} dered_{}", "ugriz"),
         "small": "z zErr " + each("psfMagErr_{} modelMagErr_{} extinction_{} deVAB_{}", "ugriz"),
         "flux": each("petroRad_{} petroR50_{} spectroFlux_{}", "ugriz"), "int": "zWarning plate"},
        each("dered_{}", "ugriz"), "u g r i z", "objID ra dec class z"),
    "SDSS with one model magnitude": (
        {"mag": "r " + each("psfMag_{}", "ugriz")}, each("psfMag_{}", "ugriz"), "u g r i z", "- - - - -"),
    "SDSS from Kaggle": (
        {"id": "obj_ID", "ra": "alpha", "dec": "delta", "mag": "u g r i z", "cls": "class",
         "small": "redshift", "int": "run_ID field_ID"},
        "u g r i z", "u g r i z", "obj_ID alpha delta class redshift"),
    "SDSS in VizieR": (
        {"id": "objID", "ra": "RA_ICRS", "dec": "DE_ICRS", "morph": "class", "cls": "spCl",
         "mag": each("{}pmag {}Pmag {}mag", "ugriz"), "small": "zph zsp e_zsp " + each("e_{}mag", "ugriz")},
        each("{}mag", "ugriz"), "u g r i z", "objID RA_ICRS DE_ICRS spCl zsp"),
    "SDSS vectors": (
        {"mag": each("PSFMAG_{}", "12345"), "small": "Z " + each("EXTINCTION_{}", "12345")},
        each("PSFMAG_{}", "12345"), "u g r i z", "- - - - Z"),
    "Gaia archive": (
        {"id": "solution_id source_id", "ra": "ra l", "dec": "dec b", "small": "bp_rp ag_gspphot ra_error",
         "flux": each("phot_{}_mean_flux phot_{}_mean_flux_over_error phot_{}_mean_flux_error", "g bp rp"),
         "mag": each("phot_{}_mean_mag", "g bp rp") + "grvs_mag", "int": "phot_g_n_obs"},
        each("phot_{}_mean_mag", "bp g rp"), "BP G RP", "source_id ra dec - -"),
    "Gaia and SDSS in VizieR": (
        {"id": "Source", "ra": "RAJ2000", "dec": "DEJ2000", "flux": "FG FBP FRP", "int": "o_Gmag",
         "mag": "Gmag BPmag RPmag gmag rmag", "small": "BP-RP AG e_Gmag"},
        "gmag BPmag Gmag rmag RPmag", "g BP G r RP", "Source RAJ2000 DEJ2000 - -"),
    "Pan-STARRS": (
        {"id": "objID", "ra": "raMean", "dec": "decMean", "int": each("n{} {}MeanPSFMagNpt {}Flags", "grizy"),
         "mag": each("{}MeanPSFMagMin {}MeanKronMag {}MeanPSFMag {}MeanApMag", "grizy"),
         "small": each("{}MeanPSFMagErr {}MeanPSFMagStd {}QfPerfect", "grizy")},
        each("{}MeanPSFMag", "grizy"), "g r i z Y", "objID raMean decMean - -"),
    "Pan-STARRS in VizieR": (
        {"mag": each("{}Kmag {}mag", "grizy"), "small": each("e_{}mag e_{}Kmag", "grizy")},
        each("{}mag", "grizy"), "g r i z Y", "- - - - -"),
    "2MASS": (
        {"id": "designation", "ra": "ra", "dec": "decl", "mag": each("{}_m_stdap {}_m", "jhk"),
         "small": each("{}_cmsig {}_msigcom", "jhk"), "flux": each("{}_snr", "jhk")},
        "j_m h_m k_m", "J H K", "designation ra decl - -"),
    "AllWISE": (
        {"mag": each("w{}mag w{}mpro w{}mag_1", "1234") + each("{}_m_2mass", "jhk"),
         "small": each("w{}sigm w{}sigmpro w{}rchi2", "1234"), "flux": each("w{}snr w{}flux", "1234")},
        each("{}_m_2mass", "jhk") + each("w{}mpro", "1234"), "J H K W1 W2 W3 W4", "- - - - -"),
    "Legacy Surveys": (
        {"int": "OBJID BRICKID " + each("NOBS_{}", "GRZ"), "ra": "RA", "dec": "DEC", "tractor": "TYPE",
         "flux": each("FIBERFLUX_{} FLUX_{} FLUX_IVAR_{} PSFDEPTH_{}", "G R Z W1 W2"),
         "small": each("MW_TRANSMISSION_{} FRACFLUX_{}", "G R Z W1 W2") + "Z_PHOT_MEDIAN"},
        each("FLUX_{}", "G R Z W1 W2"), "g r z W1 W2", "- RA DEC - Z_PHOT_MEDIAN"),
    "KiDS-VIKING": (
        {"id": "ID", "ra": "RAJ2000", "dec": "DECJ2000", "flux": each("FLUX_GAAP_{}", "u g r i Z Y J H Ks"),
         "mag": "MAG_AUTO " + each("MAG_LIM_{} MAG_GAAP_0p7_{} MAG_GAAP_{}", "u g r i Z Y J H Ks"),
         "small": "Z_B CLASS_STAR " + each("MAGERR_GAAP_{} EXTINCTION_{}", "u g r i Z Y J H Ks")},
        each("MAG_GAAP_{}", "u g r i Z Y J H Ks"), "u g r i z Y J H K", "ID RAJ2000 DECJ2000 - Z_B"),
    "UKIDSS": (
        {"id": "sourceID", "mag": each("{}PetroMag {}AperMag3", "y j_1 h k"), "small": "hAperMag3Err"},
        each("{}AperMag3", "y j_1 h k"), "Y J H K", "sourceID - - - -"),
    "DES": (
        {"id": "COADD_OBJECT_ID", "mag": each("WAVG_MAG_PSF_{} MAG_AUTO_{} MAG_AUTO_{}_DERED", "GRIZY"),
         "small": each("MAGERR_AUTO_{} SPREAD_MODEL_{} CLASS_STAR_{}", "GRIZY"),
         "flux": each("FLUX_RADIUS_{}", "GRIZY")},
        each("MAG_AUTO_{}_DERED", "GRIZY"), "g r i z Y", "COADD_OBJECT_ID - - - -"),
    "Rubin": (
        {"id": "objectId", "ra": "coord_ra", "dec": "coord_dec", "int": each("{}_psfFlux_flag", "ugrizy"),
         "flux": each("{}_ap03Flux {}_free_psfFlux {}_psfFlux {}_cModelFlux {}_cModelFluxErr", "ugrizy")},
        each("{}_cModelFlux", "ugrizy"), "u g r i z Y", "objectId coord_ra coord_dec - -"),
    "HSC": (
        {"id": "object_id", "mag": each("{}mag_psf {}cmodel_mag", "grizy") + "MU R50 RP90",
         "small": each("a_{} {}cmodel_mag_err", "grizy")},
        each("{}cmodel_mag", "grizy"), "g r i z Y", "object_id - - - -"),
    "S-PLUS": (
        {"mag": each("{}_petro {}_auto {}_aper_3", SPLUS), "small": each("e_{}_auto", SPLUS),
         "flux": each("s2n_{}_auto", SPLUS)},
        each("{}_auto", SPLUS), SPLUS, "- - - - -"),
    "J-PLUS": (
        {"int": "NUMBER TILE_ID", "ra": "ALPHA_J2000", "dec": "DELTA_J2000",
         "mag": "rSDSS uJAVA J0660 J1007"},
        "uJAVA rSDSS J0660 J1007", "u r J0660 J1007", "- ALPHA_J2000 DELTA_J2000 - -"),
    "GALEX, Johnson and JWST": (
        {"mag": "mag_F444W mag_F814W Imag Rmag Vmag Bmag nuv_mag", "small": "AV"},
        "nuv_mag Bmag Vmag Rmag Imag mag_F814W mag_F444W", "NUV B V R I F814W F444W", "- - - - -"),
    "unnamed filters": (
        {"mag": "mag1 mag2 blue_mag MAG_AUTO", "ra": "X_IMAGE"},
        "mag1 mag2 blue_mag", "mag1 mag2 blue_mag", "- - - - -"),
}
# fmt: on


@pytest.mark.parametrize("name", SURVEYS)
def test_roles_and_default_bands(name):
    columns, bands, filters, others = SURVEYS[name]
    catalog = survey(**columns)
    roles = catalog.roles
    assert list(roles.bands) == bands.split()
    assert [catalog.band(column).filter for column in roles.bands] == filters.split()
    found = [roles.id, roles.ra, roles.dec, roles.label, roles.redshift]
    assert [column or "-" for column in found] == others.split()
    assert catalog.describe()["usable_rows"] == N_ROWS


@pytest.mark.parametrize(
    ("name", "column", "error", "extinction", "zero_point"),
    [
        ("SDSS SpecPhoto", "dered_z", "modelMagErr_z", None, None),
        ("SDSS SpecPhoto", "psfMag_z", "psfMagErr_z", "extinction_z", None),
        ("SDSS vectors", "PSFMAG_2", None, "EXTINCTION_2", None),
        ("Gaia archive", "phot_g_mean_flux", "phot_g_mean_flux_error", None, 25.6874),
        ("Gaia and SDSS in VizieR", "Gmag", "e_Gmag", None, None),
        ("Gaia and SDSS in VizieR", "gmag", None, None, None),
        ("Pan-STARRS", "yMeanPSFMag", "yMeanPSFMagErr", None, None),
        ("Pan-STARRS in VizieR", "rKmag", "e_rKmag", None, None),
        ("2MASS", "k_m", "k_msigcom", None, None),
        ("AllWISE", "w3mpro", "w3sigmpro", None, None),
        ("Legacy Surveys", "FLUX_W1", "FLUX_IVAR_W1", "MW_TRANSMISSION_W1", 22.5),
        ("KiDS-VIKING", "MAG_GAAP_Ks", "MAGERR_GAAP_Ks", None, None),
        ("DES", "MAG_AUTO_G_DERED", "MAGERR_AUTO_G", None, None),
        ("Rubin", "g_cModelFlux", "g_cModelFluxErr", None, 31.4),
        ("S-PLUS", "J0378_auto", "e_J0378_auto", None, None),
        ("GALEX, Johnson and JWST", "Vmag", None, None, None),
    ],
)
def test_a_band_finds_its_companions(name, column, error, extinction, zero_point):
    band = survey(**SURVEYS[name][0]).bands[column]
    assert (band.error, band.extinction, band.zero_point) == (error, extinction, zero_point)


def test_the_error_of_a_redshift_is_not_that_of_the_z_band():
    catalog = survey(mag=each("dered_{}", "riz"), small="z zErr")
    assert catalog.band("dered_z").error is None


def test_psf_magnitudes_are_a_named_option():
    default, with_psf = color_sets(survey(**SURVEYS["SDSS SpecPhoto"][0]))
    assert default.names[:2] == ("u−g", "u−r")
    assert with_psf.name == "With PSF magnitudes"
    assert list(with_psf.bands) == each("dered_{} psfMag_{}", "ugriz").split()
    assert len(set(with_psf.names)) == 45


def test_cpz_has_its_published_sets():
    bands = each("{}mag", "u g r i z Y J H K W1 W2") + each("{}3mag", "ugriZYJHK")
    catalog = survey(mag=bands, small="z Yhlr " + each("e_{}", bands))
    sets = color_sets(catalog)
    assert [(s.name, len(s.colors)) for s in sets] == [
        ("STAR", 20), ("GAL", 29), ("QSO", 28), ("ALL", 10), ("All pairs", 55),
    ]  # fmt: skip
    assert sets[0].names[:3] == ("K−Y3", "K−J3", "K−Z3")
    assert sets[0].colors[-2] == ("zmag", "u3mag")
    assert catalog.roles.redshift == "z"
    assert color_sets(catalog.with_roles(bands="g,r,z"))[0].bands == ("gmag", "rmag", "zmag")


def test_dozens_of_narrow_bands_do_not_make_thousands_of_colors():
    catalog = survey(mag=" ".join(f"J{nm:04d}" for nm in range(390, 920, 10)))
    assert len(color_sets(catalog)[0].colors) == len(catalog.roles.bands) - 1 == 52


def test_a_file_of_ready_made_colors_is_usable():
    assert color_sets(survey(small="u_g g_r W1-W2 rv z"))[0].names == ("u_g", "g_r", "W1-W2")
