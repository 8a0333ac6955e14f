// Bokeh callbacks that boil a plot's events down to what the server needs.
export default ({ plot, view, gesture }, event) => {
  if (event.event_name === "selectiongeometry") {
    if (!event.final) return;
    const { type, x, y, x0, x1, y0, y1 } = event.geometry;
    const { shiftKey, altKey } = window.lastPointerUp ?? {};
    const corners = type === "rect" ? { x: [x0, x1, x1, x0], y: [y0, y0, y1, y1] } : { x: [...x], y: [...y] };
    gesture.tags = [{ ...corners, mode: altKey ? "subtract" : shiftKey ? "add" : null, at: Date.now() }];
    return;
  }
  const { inner_width: width, inner_height: height, x_range, y_range } = plot;
  if (!(width > 20 && height > 20)) return; // hidden
  const ranges = event.event_name === "rangesupdate" ? [x_range.start, x_range.end, y_range.start, y_range.end] : null;
  view.tags = [{ width, height, ratio: window.devicePixelRatio, ranges }];
};
