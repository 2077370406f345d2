// What every page has: forms that keep what was typed, places to drop files, and jobs' progress.
import { $, create, go, say } from "./dom.js";
import { acceptDrops } from "./drop.js";
import { get, pause, post, root, send } from "./server.js";

// Storage is for one port only, so a bookmark can safely find this person's pages through it.
const { place } = document.documentElement.dataset;
const name = document.querySelector(".who bdi")?.textContent ?? "the owner";
if (place) localStorage.setItem("fewlabel-person", JSON.stringify({ place, name }));

const draftKey = (field) => `note${root}/${field.dataset.draft}`;

function confirmed(question) {
  $("confirm-question").textContent = question;
  $("confirm-dialog").returnValue = "";
  $("confirm-dialog").showModal();
  return new Promise((resolve) => {
    $("confirm-dialog").onclose = () => resolve($("confirm-dialog").returnValue === "yes");
  });
}

async function submit(form, submitter, body) {
  const address = submitter?.getAttribute("formaction") ?? form.getAttribute("action");
  try {
    const answer = await send(address, body);
    for (const field of form.querySelectorAll("[data-draft]")) localStorage.removeItem(draftKey(field));
    go(answer?.go ?? location.href);
  } catch (error) {
    if (error.status !== 409) throw error;
    if (!(await confirmed(error.message))) return;
    body.set("confirmed", "yes");
    await submit(form, submitter, body);
  }
}

addEventListener("submit", async (event) => {
  const { target: form, submitter } = event;
  if (event.defaultPrevented || form.getAttribute("method") !== "post") return;
  event.preventDefault();
  if (form.ariaBusy) return;
  const body = new URLSearchParams(new FormData(form, submitter));
  form.querySelector(".refusal")?.remove();
  form.ariaBusy = "true";
  submitter?.toggleAttribute("disabled", true);
  try {
    await submit(form, submitter, body);
  } catch (error) {
    form.append(create("p", { className: "bad refusal", role: "alert" }, error.message));
    form.lastElementChild.scrollIntoView({ block: "nearest" });
  }
  form.ariaBusy = null;
  submitter?.toggleAttribute("disabled", false);
});

/** Keep a running job's panel up to date, and load the page again when the job has ended. */
async function follow(panel) {
  const query = { name: panel.dataset.job };
  const [bar, step, cancel] = ["progress", "[role=status]", "button"].map((part) => panel.querySelector(part));
  cancel.onclick = () => {
    Object.assign(cancel, { disabled: true, textContent: "Stopping…" });
    post("/api/job/cancel", {}, query);
  };
  for (;;) {
    try {
      const job = await get("/api/job", query);
      if (job.state !== "running") return location.reload();
      if (job.total) Object.assign(bar, { max: job.total, value: job.done });
      else bar.removeAttribute("value");
      say(step, job.step || "Starting…");
    } catch (error) {
      say(step, error.message);
    }
    await pause(700);
  }
}

// A typed note is still there when its page is opened again.
for (const field of document.querySelectorAll("[data-draft]")) {
  field.value = localStorage.getItem(draftKey(field)) ?? "";
  field.oninput = () => localStorage.setItem(draftKey(field), field.value);
}
// So is a form's content, when another form on its page has reloaded that.
for (const form of document.querySelectorAll("[data-keep]")) {
  const fields = [...form.querySelectorAll("input:not([type=hidden]), textarea")];
  const key = (field) => `${form.dataset.keep}/${field.name}/${field.type === "radio" ? field.value : ""}`;
  const part = (field) => (["radio", "checkbox"].includes(field.type) ? "checked" : "value");
  for (const field of fields) field[part(field)] = JSON.parse(sessionStorage.getItem(key(field))) ?? field[part(field)];
  form.oninput = () => {
    for (const field of fields) sessionStorage.setItem(key(field), JSON.stringify(field[part(field)]));
  };
}
for (const panel of document.querySelectorAll("[data-job]")) follow(panel);
for (const zone of document.querySelectorAll("[data-upload]")) acceptDrops(zone);
// A file that is dropped beside its place would otherwise replace the page.
for (const type of ["dragover", "drop"]) {
  addEventListener(type, (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
}
for (const button of document.querySelectorAll("[data-copy]")) {
  button.onclick = async () => {
    const source = $(button.dataset.copy);
    await navigator.clipboard.writeText(source.value ?? source.textContent);
    button.textContent = "Copied";
  };
}
// A page that the Back button brings out of memory would show decisions as they no longer are.
addEventListener("pageshow", (event) => event.persisted && location.reload());
