// Bokeh callbacks that boil a plot's events down to what the server needs.
let resting, moving;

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
  const { inner_width: width, inner_height: height, x_range: x, y_range: y } = plot;
  if (!(width > 20 && height > 20)) return; // hidden
  const size = { width, height, ratio: window.devicePixelRatio };
  if (event === plot) return void (view.tags = [{ ...size, ranges: null }]);
  // A range has changed. Bokeh's own event for that comes half a second late.
  // The server's own limits arrive one by one, and must not be taken for a pan.
  if (plot.document.interactive_duration() < 0) return;
  clearTimeout(moving);
  moving = setTimeout(() => {
    const setByServer = [x, y].every((range) => range.start === range.reset_start && range.end === range.reset_end);
    if (!setByServer) view.tags = [{ ...size, ranges: [x.start, x.end, y.start, y.end] }];
  }, 12);
};
