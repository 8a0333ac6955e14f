// Shows HTML from the server, and reports clicks on elements that have a data-action.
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
  };
  model.on("html", show);
  show();

  box.addEventListener("click", ({ target }) => {
    const { dataset } = target.closest("[data-action], [data-page-event]") ?? {};
    if (dataset?.action) model.send_msg({ ...dataset });
    if (dataset?.pageEvent) document.dispatchEvent(new CustomEvent(dataset.pageEvent, { detail: { ...dataset } }));
    if (target.closest("[data-action].closes, [data-page-event]")) document.dispatchEvent(new CustomEvent("close-menus"));
  });
  return box;
}
