// Shows HTML from the server, and reports the buttons and forms in it that have a data-action.
export function render({ model }) {
  const box = document.createElement("div");
  box.className = "fragment";

  // Patching in place keeps focus and scroll positions, and a button stays under a pressed mouse.
  const patch = (node, wanted) => {
    if (node.isEqualNode(wanted)) return;
    if (node.nodeType !== Node.ELEMENT_NODE || node.tagName !== wanted.tagName || node.dataset.key !== wanted.dataset.key) return node.replaceWith(wanted);
    for (const name of node.getAttributeNames()) if (!wanted.hasAttribute(name) && name !== "open") node.removeAttribute(name);
    for (const { name, value } of wanted.attributes) node.setAttribute(name, value);
    const [have, want] = [[...node.childNodes], [...wanted.childNodes]];
    want.forEach((child, index) => (index < have.length ? patch(have[index], child) : node.append(child)));
    have.slice(want.length).forEach((child) => child.remove());
  };
  const show = () => {
    const wanted = box.cloneNode();
    wanted.innerHTML = model.html;
    patch(box, wanted);
    const script = box.querySelector("#script");
    if (script) navigator.clipboard?.writeText(script.textContent).catch(() => {}); // its Copy button remains
  };
  model.on("html", show);
  show();

  box.addEventListener("click", ({ target }) => {
    const control = target.closest("button, tr[data-action]");
    const { action, pageEvent, copy } = control?.dataset ?? {};
    if (action) model.send_msg({ ...control.dataset });
    if (pageEvent) document.dispatchEvent(new CustomEvent(pageEvent, { detail: { ...control.dataset } }));
    if (copy) navigator.clipboard?.writeText(copy);
    if (pageEvent || control?.matches(".closes")) document.dispatchEvent(new CustomEvent("close-menus"));
  });
  box.addEventListener("submit", (event) => {
    event.preventDefault();
    const { keeps, key, ...message } = event.target.dataset;
    model.send_msg({ ...message, ...Object.fromEntries(new FormData(event.target)) });
    if (!keeps) event.target.reset();
  });
  return box;
}
