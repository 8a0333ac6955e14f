import gc
import weakref

from components.views.chart import _figure
from sharc_viz.charts import Chart, Series


def test_a_chart_that_was_replaced_is_freed():
    chart = Chart("x", "y", [Series("rising", [0, 1], [0, 1], "#0072b2")])
    replaced = weakref.ref(_figure(chart, 100))
    _figure(chart, 100)
    gc.collect()
    assert replaced() is None
