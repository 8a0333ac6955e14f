// Notes, inside the browser, the time of the user's last action and of each picture painted since.
() => {
  window.stopwatch = { start: 0, paints: [] };
  for (const type of ["pointerup", "wheel", "change"]) {
    document.addEventListener(type, () => Object.assign(stopwatch, { start: performance.now(), paints: [] }), true);
  }
  const afterPaint = (note) => requestAnimationFrame(() => setTimeout(note));
  for (const model of Bokeh.documents[0].all_models) {
    if (model.type !== "GlyphRenderer" || !model.glyph.type.startsWith("Image")) continue;
    const { data_source: source, name } = model;
    const note = () => afterPaint(() => stopwatch.paints.push([name ?? source.id, (performance.now() - stopwatch.start) / 1000]));
    source.properties.data.change.connect(note);
  }
}
