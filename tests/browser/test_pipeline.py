import pandas as pd


def test_tune_compare_and_find_where_the_classifier_fails(wise_server, open_tab, tmp_path):
    tab = open_tab(wise_server)
    tab.click("Auto-tune")
    tab.wait_for_text("#tuned", "Best of")
    tab.settled().page.locator(".heat button.current").wait_for()
    sliders = tab.text(".slider-alpha .bk-slider-title")
    tab.page.locator(".heat button").first.click()
    tab.wait_for_change(".slider-alpha .bk-slider-title", sliders)

    tab.click("Reset")
    tab.click("Train")
    tab.page.locator(".primary").get_by_role("button", name="Train").click()
    tab.page.locator(".chart canvas").first.wait_for()
    tab.wait_for_text("#trained", "Class-guided NNP")
    assert float(tab.settled().text("#accuracy b").rstrip("%")) > 91
    model = tab.download(lambda: tab.click("Save model"), tmp_path)

    tab.click("Compare")
    tab.wait_for_text("#projections tr[data-name=LMDS]", "0.9")
    tab.lasso([(0.2, 0.2), (0.7, 0.2), (0.5, 0.5)], plot="Second map")
    tab.wait_for_change("#selection-size", "24,062 sources")

    tab.click("Classify")
    cell = tab.page.locator(".matrix button[data-true='2'][data-predicted='1']")
    cell.click()
    tab.wait_for_text("#selection-size", f"{cell.inner_text()} sources")
    missed = pd.read_csv(tab.export("selected", "CSV", tmp_path))
    assert (set(missed["class"]), set(missed.pred_class)) == ({"QSO"}, {"GALAXY"})

    with tab.page.expect_file_chooser() as chooser:
        tab.click("Train")
        tab.click("Apply a model…")
    chooser.value.set_files(model)
    tab.wait_for_text(".map-title .fragment", "Model")
    applied = pd.read_csv(tab.settled().export("selected", "CSV", tmp_path))
    assert (applied.pred_class == "GALAXY").mean() > 0.9
    assert "flag" in applied


def test_another_classifier_and_consolidation(sample_server, open_tab):
    tab = open_tab(sample_server)
    tab.unfold("Classifier")
    tab.click("XGBoost")
    tab.click("Classify")
    tab.wait_for_text(".fragment", "XGBoost on SLMDS")
    tab.click("k-NN")
    tab.click("Consolidate")
    tab.page.locator(".primary").get_by_role("button", name="Consolidate").click()
    tab.wait_for_text(".fragment", "Alone: STAR")
    legend = tab.text(".legend")
    tab.choose("Method", "Lowest entropy")
    tab.wait_for_change(".legend", legend)
    tab.wait_for_text(".legend", "Outlier")
