// Bokeh callbacks that boil a plot's events down to what the server needs.
let resting;

export default ({ plot, view, gesture, pointer, tip }, event) => {
  if (["mousemove", "mouseleave", "tap"].includes(event.event_name)) {
    clearTimeout(resting);
    if (!tip) return;
    if (tip.visible) tip.visible = false;
    const report = () => (pointer.tags = [{ x: event.x, y: event.y, clicked: event.event_name === "tap", at: Date.now() }]);
    if (event.event_name === "tap") report();
    if (event.event_name === "mousemove") resting = setTimeout(report, 150);
    return;
  }
  clearTimeout(resting);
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
