// A record's PDF as images of its pages, with a search of its text.
import { onRecord } from "../current.js";
import { $, create, say } from "../dom.js";
import { get, upload, url } from "../server.js";

let subject = null; // `{id}` of a record, or `{file}`
let files = [];
// Counts the requests, so that a late answer never shows one report's PDF under another.
let latest = 0;

const chosen = () => files[$("viewer-files").selectedIndex];

/** The answer to a request; or null if it failed, or if another was made meanwhile. */
async function newest(request) {
  const number = ++latest;
  say($("viewer-problem"), "");
  try {
    const answer = await request;
    return number === latest ? answer : null;
  } catch (error) {
    if (number === latest) say($("viewer-problem"), error.message);
    return null;
  }
}

function showFile() {
  const { file, name, pages = 0, scanned } = chosen() ?? {};
  $("viewer-tools").hidden = !file;
  $("viewer-download").href = url("/pdf/download", { file });
  $("viewer-text").href = url("/pdf", { file, text: "yes" });
  for (const id of ["viewer-phrase", "viewer-find", "viewer-text"]) $(id).hidden = scanned;
  say($("viewer-found"), scanned ? "This PDF has no text to search. It is probably a scan." : "");
  $("viewer-hits").replaceChildren();
  const onerror = () => say($("viewer-problem"), `A page of ${name} could not be drawn. Download the file to read it.`);
  const images = Array.from({ length: pages }, (_, index) =>
    create("img", { loading: "lazy", alt: `Page ${index + 1}`, onerror, src: url("/pdf/page.png", { file, page: index + 1 }) }),
  );
  $("viewer-pages").replaceChildren(...images);
  if (file && !scanned && $("viewer-phrase").value.trim()) search();
}

async function search() {
  const [{ file }, q] = [chosen(), $("viewer-phrase").value.trim()];
  const found = await newest(get("/api/pdf/search", { file, q }));
  if (!found) return;
  const images = [...$("viewer-pages").children];
  for (const [index, image] of images.entries()) {
    const address = url("/pdf/page.png", { file, page: index + 1, q: found.pages[index + 1] ? q : "" });
    if (image.getAttribute("src") !== address) image.src = address;
  }
  const listed = found.hits.length < found.total ? `; the first ${found.hits.length} are listed` : "";
  say($("viewer-found"), q && `${found.total || "No"} ${found.total === 1 ? "match" : "matches"}${listed}`);
  const items = found.hits.map(({ page, before, found: text, after }) => {
    const properties = { type: "button", className: "small quiet", onclick: () => images[page - 1].scrollIntoView() };
    const parts = [create("b", {}, `p. ${page} `), `…${before}`, create("mark", {}, text), `${after}…`];
    return create("li", {}, create("button", properties, ...parts));
  });
  $("viewer-hits").replaceChildren(...items);
}

async function show(wanted) {
  subject = wanted;
  files = [];
  latest++;
  showFile();
  $("viewer-none").hidden = true;
  $("viewer").hidden = !wanted;
  const found = wanted && (await newest(get("/api/pdfs", wanted)));
  if (!found) return;
  files = found;
  $("viewer-files").replaceChildren(...files.map(({ name }) => create("option", {}, name)));
  $("viewer-files").hidden = files.length < 2;
  $("viewer-none").hidden = files.length > 0;
  showFile();
}

async function attach(file) {
  const wanted = subject;
  try {
    if (file) await upload(url("/pdf/add-to", wanted), file);
    if (wanted === subject) await show(wanted);
  } catch (error) {
    say($("viewer-problem"), error.message);
  }
}

$("viewer-files").onchange = () => {
  latest++;
  showFile();
};
$("viewer-search").onsubmit = (event) => {
  event.preventDefault();
  document.activeElement.blur(); // so that the keys decide again
  search();
};
$("viewer-upload").onchange = async ({ target }) => {
  await attach(target.files[0]);
  target.value = "";
};
$("viewer-none").ondragover = (event) => event.preventDefault();
$("viewer-none").ondrop = (event) => {
  event.preventDefault();
  attach(event.dataTransfer.files[0]);
};

const { id, file } = $("viewer").dataset;
if (id || file) show({ id, file });
else {
  onRecord((record) => {
    if (record?.id !== subject?.id) show(record && { id: record.id });
  });
}
