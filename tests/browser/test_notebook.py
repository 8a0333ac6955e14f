import numpy as np
from astropy.table import Table

import sharc_viz as sv
from tests.browser.driver import Dashboard


def test_a_table_is_shown_and_its_selection_comes_back(browser):
    table = Table(np.random.default_rng(0).normal(19, 0.5, (500, 4)), names=list("ugri"))
    explorer = sv.explore(table)
    assert explorer.url in explorer._repr_html_()
    tab = Dashboard(browser, explorer.url).settled()
    tab.where("u > 19.2")
    tab.wait_for_change("#selection-size", "500 sources")
    assert list(explorer.selection["u"]) == list(table["u"][table["u"] > 19.2])

    tab.page.wait_for_timeout(500)
    tab.page.reload()
    tab.settled().wait_for_text("#selection-size", f"{len(explorer.selection)} sources")
    tab.page.close()
    explorer.close()
