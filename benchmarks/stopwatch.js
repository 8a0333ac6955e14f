// Notes, inside the browser, the time of the user's last action and of each picture painted since.
() => {
  window.stopwatch = { start: 0, paints: [] };
  for (const type of ["pointerup", "wheel", "input"]) {
    document.addEventListener(type, () => Object.assign(stopwatch, { start: performance.now(), paints: [] }), true);
  }
  const note = (name) =>
    requestAnimationFrame(() => setTimeout(() => stopwatch.paints.push([name, (performance.now() - stopwatch.start) / 1000])));
  for (const model of Bokeh.documents[0].all_models) {
    if (model.type !== "GlyphRenderer" || !model.glyph.type.startsWith("Image")) continue;
    model.data_source.properties.data.change.connect(() => note(model.name ?? "stock"));
  }
}
