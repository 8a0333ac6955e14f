// Moves files between the browser and the server in chunks: one large websocket message would drop the connection.
const CHUNK_BYTES = 6 * 2 ** 20;

const toBase64 = (blob) =>
  new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split(",")[1] ?? "");
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(blob);
  });

export function render({ model }) {
  let queue = [];
  let offset = 0;
  let purpose = "open";
  const sendChunk = async () => {
    const [file] = queue;
    const message = { name: file.name, size: file.size, offset, purpose };
    const data = await toBase64(file.slice(offset, offset + CHUNK_BYTES)).catch(() => null);
    offset += CHUNK_BYTES;
    if (offset >= file.size) [queue, offset] = [queue.slice(1), 0];
    model.send_msg({ ...message, data, last: queue.length === 0 });
  };
  const upload = (files) => {
    if (queue.length || !files.length) return;
    [queue, offset] = [[...files], 0];
    sendChunk();
  };

  const chooser = Object.assign(document.createElement("input"), { type: "file", multiple: true, hidden: true });
  chooser.addEventListener("change", () => {
    upload(chooser.files);
    chooser.value = "";
  });
  document.addEventListener("choose-file", ({ detail }) => {
    purpose = detail.purpose ?? "open";
    chooser.click();
  });
  for (const type of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dropping", type === "dragover");
      if (type !== "drop") return;
      purpose = "open";
      upload(event.dataTransfer.files);
    });
  }

  const nameWork = () => model.work_id && history.replaceState(null, "", `?work=${model.work_id}`);
  model.on("work_id", nameWork);
  nameWork();

  let parts = [];
  model.on("msg:custom", async (message) => {
    if (message.type === "more") sendChunk();
    if (message.type === "stop") queue = [];
    if (message.type !== "download") return;
    const text = atob(message.data);
    const bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
    parts.push(new Blob([bytes]));
    if (message.last) {
      const href = URL.createObjectURL(new Blob(parts));
      Object.assign(document.createElement("a"), { href, download: message.name }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
      parts = [];
    }
    model.send_msg({ received: true });
  });
  return chooser;
}
