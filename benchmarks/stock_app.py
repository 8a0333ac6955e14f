"""The usual way to build such a page: `link_selections` over two datashaded plots. It is given its map ready-made."""

import sys

import datashader as ds
import holoviews as hv
import pandas as pd
import panel as pn
from holoviews.operation.datashader import datashade

hv.extension("bokeh")
rows = pn.state.as_cached("rows", lambda: pd.read_parquet(sys.argv[1]))
color_by = pn.widgets.Select(label="Color by", options=["Class", "Redshift"])
aggregator = pn.bind(lambda name: ds.count_cat("class") if name == "Class" else ds.mean("redshift"), color_by)


def plot(name: str, x: str, y: str, width: int, height: int) -> hv.DynamicMap:
    def set_name(plot: hv.plotting.Plot, element: object) -> None:
        plot.state.name = name

    options = {"active_tools": ["lasso_select", "wheel_zoom"], "tools": ["lasso_select"], "hooks": [set_name]}
    points = hv.Dataset(rows).to(hv.Points, [x, y], ["class", "redshift"], groupby=[])
    return datashade(points, aggregator=aggregator).opts(width=width, height=height, **options)


plots = hv.link_selections(plot("Map", "x", "y", 860, 700) + plot("Upper plot", "u_g", "g_r", 330, 330))
pn.Column(color_by, plots).servable()
