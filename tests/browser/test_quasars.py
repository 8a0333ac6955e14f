import pandas as pd

from tests.browser.driver import Server


def test_compare_resamplers_and_see_where_trees_disagree(wise_server, open_tab, tmp_path):
    tab = open_tab(wise_server)
    tab.click("Imbalance")
    tab.page.get_by_label("Random forest").uncheck()
    tab.click("Compare them")
    tab.wait_for_text("#runs", "Map classifier")
    tab.page.locator("#runs tr", has_text="SMOTE").click()
    tab.wait_for_text(".legend", "They agree")
    assert tab.download(lambda: tab.click("Save as a model"), tmp_path).suffix == ".sharc"

    tab.click("Candidates")
    tab.click("Rank")
    tab.wait_for_text(".toast", "or also rank sources with spectra.")  # and no word of command-line options
    tab.page.get_by_text("Also rank sources with spectra", exact=True).click()
    tab.click("Rank")
    tab.page.locator(".toast").wait_for(state="detached")
    tab.page.locator(".job", has_text="Training").wait_for()


def test_train_on_one_half_and_export_the_best_quasars_of_the_other(open_tab, data, tmp_path):
    rows = pd.read_csv(data / "sdss_dr17.csv.gz").sample(frac=1, random_state=0)
    labeled, hidden = rows[:50_000], rows[50_000:]
    labeled.to_csv(tmp_path / "labeled.csv", index=False)
    hidden.drop(columns=["class", "redshift"]).to_csv(tmp_path / "survey.csv", index_label="objid")
    with Server(tmp_path / "labeled.csv") as server:
        tab = open_tab(server)
        tab.click("Guided")
        tab.click("Train")
        tab.page.locator("#trained").wait_for()
        tab.download(lambda: tab.click("Save model"), tmp_path)
        tab.unfold("Open")
        tab.page.locator(".picker-open").get_by_text("survey.csv", exact=True).click()
        tab.wait_for_text("#catalog-name", "survey.csv")
        tab.click("Apply it to this catalog")
        tab.wait_for_text(".legend", "QSO")
        applied = pd.read_csv(tab.settled().export("all", "CSV", tmp_path))
        assert (applied.pred_class == hidden["class"].to_numpy()).mean() > 0.84

        tab.click("Candidates")
        tab.click("By number")
        tab.click("Rank")
        tab.wait_for_text("#candidate-count", "500 QSO candidates")
        tab.wait_for_text("#selection-size", "500 sources")
        best = pd.read_csv(tab.download(lambda: tab.click("CSV"), tmp_path))
        assert len(best) == 500
        assert (hidden["class"][best.objid] == "QSO").mean() > 0.9
        tab.page.goto("about:blank")
