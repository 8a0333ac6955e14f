"""The look of Bokeh plots. Their ground is transparent and their ink a middle gray, so they suit both themes."""

from typing import Any

INK = "#7a8494"
_TEXT = {"text_color": INK, "text_font": "Inter, system-ui, sans-serif", "text_font_size": "11px"}
_TOOLBAR = ":host(.bk-inner) { background: none; opacity: 1; --icon-color: var(--muted); --divider-color: none; }"


def style_plot(plot: Any, *, axes: bool = True) -> None:
    plot.update(
        background_fill_color=None, border_fill_color=None, outline_line_color=None, min_border=6 if axes else 0
    )
    plot.update(toolbar_location="right", toolbar_inner=True, context_menu=None)
    plot.toolbar.update(logo=None, autohide=axes, stylesheets=[_TOOLBAR])
    for grid in plot.grid:
        grid.update(grid_line_color=INK, grid_line_alpha=0.14, visible=axes)
    for axis in plot.axis:
        axis.update(
            visible=axes,
            axis_line_color=INK,
            axis_line_alpha=0.5,
            major_tick_line_color=INK,
            major_tick_in=0,
            major_tick_out=3,
            minor_tick_line_color=None,
            axis_label_standoff=3,
            axis_label_text_font_style="normal",
            **{f"{part}_label_{name}": value for part in ("axis", "major") for name, value in _TEXT.items()},
        )
