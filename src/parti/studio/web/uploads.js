// Sending dropped or chosen files to the studio.
import { address, request } from "./api.js";
import { h } from "./dom.js";
import { startJob } from "./store.js";

export const adding = { subfolders: "auto" };

/** `files` are [path, File] pairs. Returns the batch's address. */
export async function upload(files) {
  const batch = `uploads/${crypto.randomUUID()}`;
  const bar = h("progress", { max: files.length, value: 0 });
  const notice = h(".notice", "Copying files…", bar);
  document.getElementById("notices").append(notice);
  const queue = files.values();
  const copy = async () => {
    for (const [path, body] of queue) {
      await request(address(`/api/${batch}`, { path }), { method: "PUT", body });
      bar.value += 1;
    }
  };
  try { await Promise.all([copy(), copy(), copy()]); } finally { notice.remove(); }
  return batch;
}

export const addFiles = async (files) => files.length && startJob(`${await upload(files)}/add`, adding);

export function chooser(label, onfiles, properties = { multiple: true }) {
  const onchange = ({ target }) => {
    onfiles([...target.files].map((file) => [file.webkitRelativePath || file.name, file]));
    target.value = "";
  };
  return h("label.button", label, h("input.unseen", { type: "file", onchange, ...properties }));
}

async function filesUnder(entry) {
  if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise((...ends) => entry.file(...ends))]];
  const reader = entry.createReader();
  const found = [];
  // A folder is handed over a hundred entries at a time.
  for (let entries; (entries = await new Promise((...ends) => reader.readEntries(...ends))).length;) {
    found.push(...(await Promise.all(entries.map(filesUnder))));
  }
  return found.flat();
}

addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.add("dropping");
});
addEventListener("dragleave", (event) => event.relatedTarget || document.body.classList.remove("dropping"));
addEventListener("dragstart", (event) => event.target.matches?.("img, a") && event.preventDefault());
addEventListener("drop", async (event) => {
  event.preventDefault();
  document.body.classList.remove("dropping");
  const dropped = [...event.dataTransfer.items].filter((item) => item.kind === "file").map((item) => {
    const entry = item.webkitGetAsEntry();
    return entry ? filesUnder(entry) : [[item.getAsFile().name, item.getAsFile()]];
  });
  await addFiles((await Promise.all(dropped)).flat());
});
