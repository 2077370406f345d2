// The Label screen. The next record comes from a short queue, which each refit replaces, so a key
// press waits for nothing.
import { Choices } from "./choices.js";
import { highlight } from "./highlight.js";
import { Outbox } from "./outbox.js";
import { ask, pause } from "./server.js";

// Nobody has read a record in less, so a sooner key press is a slip.
const LEAST_MILLISECONDS = 250;
const $ = (id) => document.getElementById(id);
const task = JSON.parse($("desk").dataset.task);
const { by } = task;
const choices = new Choices(task, (labels) => decide("label", labels));
// This tab's decisions, for undo.
const made = [];
const troubles = {};
let [queue, current, shownAt, refitting, stale] = [[], null, 0, false, false];

const outbox = new Outbox(task.project, {
  onSaved(entry, tally) {
    showTally(tally);
    const what = { label: entry.labels?.join(", ") || "no class", skip: "maybe", undo: "undo" };
    $("saved").textContent = outbox.unsent.length ? "Saving…" : `Saved: ${what[entry.action]}.`;
    trouble("saving", "");
    refit();
  },
  onWaiting(message) {
    $("saved").textContent = `Not saved yet: ${outbox.unsent.length}.`;
    trouble("saving", `${message} This browser keeps your decisions, and will send them then.`);
  },
  onRefused(entry, message) {
    $("saved").textContent = "Not saved.";
    trouble("refused", `The decision on ${entry.id} was not saved. ${message} Reload the page.`);
  },
});

function trouble(kind, message) {
  troubles[kind] = message;
  const text = [troubles.refused, troubles.saving || troubles.refit].filter(Boolean).join(" ");
  if ($("trouble").textContent !== text) $("trouble").textContent = text;
  $("trouble").hidden = !text;
}

function showTally({ labelled, total, found }) {
  const relevant = task.positive ? `, ${found.toLocaleString()} relevant` : "";
  $("tally").textContent = `${labelled.toLocaleString()} of ${total.toLocaleString()} labelled${relevant}.`;
}

async function refit() {
  stale = true;
  if (refitting) return;
  refitting = true;
  while (stale) {
    stale = false;
    const before = made.length;
    const held = [current, ...outbox.unsent].filter(Boolean).map(({ id }) => id);
    try {
      const { records } = await ask("/api/queue", { by, held });
      const gone = [current?.id, ...made.slice(before).map(({ record }) => record.id)];
      queue = records.filter(({ id }) => !gone.includes(id));
      trouble("refit", "");
      if (!current) show(queue.shift(), !stale && !outbox.unsent.length);
    } catch (error) {
      trouble("refit", `No new records can be chosen. ${error.message}`);
      stale = true;
      await pause(2000);
    }
  }
  refitting = false;
}

function show(record, finished = false) {
  [current, shownAt] = [record ?? null, performance.now()];
  const waiting = finished ? "No record is left. See Progress." : "Choosing the next record…";
  highlight($("title"), record ? record.title || `Record ${record.id}` : waiting, task.keywords);
  for (const part of ["before", "text", "after"]) highlight($(part), record?.[part] ?? "", task.keywords);
  $("text").className = record?.before || record?.after ? "sentence" : "";
  $("citation").textContent = [record?.citation, record?.source].filter(Boolean).join(" · ");
  Object.assign($("link"), { hidden: !record?.link, href: record?.link ?? "" });
  $("record").dataset.id = record?.id ?? "";
  $("note").value = $("reason").value = "";
  $("note-field").hidden = $("reason-field").hidden = $("opinion").hidden = true;
  $("skip").disabled = $("ask").disabled = !record;
  choices.reset(Boolean(record));
  // Moving the focus has a screen reader read the new record.
  document.activeElement.blur();
  rest();
  scrollTo(0, 0);
  if ($("text").className) $("text").scrollIntoView({ block: "nearest" });
}

const rest = () => $(choices.many ? "filter" : "record").focus({ preventScroll: true });

function decide(action, labels = []) {
  if (!current || performance.now() - shownAt < LEAST_MILLISECONDS) return;
  const reason = action === "label" && !labels.includes(task.positive) ? $("reason").value.trim() : "";
  if (reason && ![...$("reasons").options].some(({ value }) => value === reason)) {
    $("reasons").append(new Option("", reason));
  }
  const request = outbox.add({ action, id: current.id, labels, by, note: $("note").value, reason });
  made.push({ request, record: current });
  $("saved").textContent = "Saving…";
  show(queue.shift());
}

async function undo() {
  if (performance.now() - shownAt < LEAST_MILLISECONDS) return;
  shownAt = performance.now();
  const earlier = () => ask(`/api/last?${new URLSearchParams({ by })}`).catch(() => null);
  const last = made.pop() ?? (outbox.unsent.length ? null : await earlier());
  $("saved").textContent = last ? "Saving…" : "Nothing to undo.";
  if (!last) return;
  outbox.add({ action: "undo", id: last.record.id, by, undoes: last.request });
  queue = [current, ...queue].filter((record) => record && record.id !== last.record.id);
  show(last.record);
}

async function showOpinion() {
  const record = current;
  let text = "This record was drawn at random to check the model, so its opinion stays hidden.";
  if (!record.blind) {
    const address = `/api/opinion?${new URLSearchParams({ id: record.id, by })}`;
    text = await ask(address).then(inWords, (error) => error.message);
  }
  if (record !== current) return;
  Object.assign($("opinion"), { hidden: false, textContent: text });
}

function inWords(opinion) {
  if (!opinion) return "The model has no opinion yet.";
  const view = opinion.labels
    ? `The model says: ${opinion.labels.join(", ") || "no class"}.`
    : `The model puts it at ${opinion.rank.toLocaleString()} of ${opinion.of.toLocaleString()} unread.`;
  return opinion.evidence.length ? `${view} Words for it: ${opinion.evidence.join(", ")}.` : view;
}

function write(field) {
  $(`${field}-field`).hidden = false;
  $(field).focus();
}

$("skip").onclick = () => decide("skip");
$("undo").onclick = undo;
$("ask").onclick = showOpinion;
$("add-note").onclick = () => write("note");
$("add-reason")?.addEventListener("click", () => write("reason"));

addEventListener("keydown", (event) => {
  const { target } = event;
  const key = event.key?.toLowerCase();
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (target.matches("input")) {
    if (key === "escape") $("record").focus({ preventScroll: true });
    else if (key === "enter" && target.id === "note") rest();
    else if (key === "enter" && target.id === "reason") choices.buttons[1].click();
    return;
  }
  if (key === "enter" && target.matches("button, a, summary")) return;
  const button = [...document.querySelectorAll("[data-key]")].find((b) => b.dataset.key === key);
  if (key === "/" && choices.many) rest();
  else if (!button || button.hidden) return;
  else if (!event.repeat) button.click();
  event.preventDefault();
});
// With several labels, a click must leave Enter meaning Done.
$("choices").addEventListener("click", (event) => event.detail && rest());
addEventListener("beforeunload", (event) => outbox.unsent.length && event.preventDefault());

showTally(task.tally);
choices.reset(false);
outbox.send();
refit();
