// The `drop` macro: files, or folders of them, are sent one by one.
import { create, go, say } from "./dom.js";
import { upload } from "./server.js";

async function filesIn(entry) {
  if (entry.isFile) return [await new Promise((resolve, reject) => entry.file(resolve, reject))];
  const [reader, files] = [entry.createReader(), []];
  for (;;) {
    const entries = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!entries.length) return files;
    for (const child of entries) if (!child.name.startsWith(".")) files.push(...(await filesIn(child)));
  }
}

async function sendAll(zone, files) {
  const [bar, status, problems] = ["progress", "[role=status]", "[role=alert]"].map((part) => zone.querySelector(part));
  const limit = Number(zone.dataset.limit);
  let next;
  problems.replaceChildren();
  Object.assign(bar, { hidden: false, max: files.length, value: 0 });
  for (const [index, file] of files.entries()) {
    say(status, `Reading ${file.name}${files.length > 1 ? ` (${index + 1} of ${files.length})` : ""}…`);
    try {
      if (file.size > limit) throw new Error(`it is over the limit of ${(limit / 2 ** 20).toLocaleString()} MB.`);
      const answer = await upload(zone.dataset.upload, file, (share) => {
        bar.value = index + share;
      });
      next = answer?.go ?? location.href;
    } catch ({ message }) {
      problems.append(create("p", { className: "bad" }, message.includes(file.name) ? message : `${file.name}: ${message}`));
    }
  }
  bar.hidden = true;
  say(status, "");
  if (next && !problems.childElementCount) go(next);
  else if (next) problems.append(create("button", { type: "button", onclick: () => go(next) }, "Go on with the other files"));
}

export function acceptDrops(zone) {
  const [input, label] = [zone.querySelector("input"), zone.querySelector("label")];
  input.onchange = async () => {
    await sendAll(zone, [...input.files]);
    input.value = "";
  };
  zone.ondragover = (event) => {
    event.preventDefault();
    label.classList.add("over");
  };
  zone.ondragleave = () => label.classList.remove("over");
  zone.ondrop = async (event) => {
    event.preventDefault();
    label.classList.remove("over");
    const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
    const found = items.map((item) => (item.webkitGetAsEntry() ? filesIn(item.webkitGetAsEntry()) : item.getAsFile()));
    const files = (await Promise.all(found)).flat();
    await sendAll(zone, input.multiple ? files : files.slice(0, 1));
  };
}
