// The labelling screen. The next record comes from a short queue, which each refit replaces, so a
// key press waits for nothing. The HTML that it shows comes escaped from the server's templates.
import { announce } from "../current.js";
import { $, create, say } from "../dom.js";
import { get, pause, post, url } from "../server.js";
import { Answers } from "./answers.js";
import { buttonFor, keyOf } from "./keys.js";
import { Outbox } from "./outbox.js";
import { Stored } from "./stored.js";

// Nobody has read a record in less, so a sooner key press is a slip.
const LEAST_MILLISECONDS = 250;
// The stopping test is asked after this many decisions.
const ADVICE_EVERY = 5;
const { task: firstTask, tally, ...sender } = JSON.parse($("desk").dataset.start);
const lead = firstTask.questions[0];
const person = `${sender.project}/${sender.folder}/${sender.by}`;
// What was typed or ticked on a record that is not decided yet, and the decisions that were refused.
const drafts = new Stored(`drafts/${person}/${lead.number}`);
const refusals = new Stored(`refused/${person}`);
// This tab's decisions, which can be undone while the server is away.
const made = [];
const troubles = {};
const maybeButton = $("skip");
let [task, answers, queue, current, shownAt] = [null, null, [], null, 0];
let [refitting, isStale, decidedMeanwhile, savedCount] = [false, false, new Set(), 0];
let resume = drafts.entries.at(-1)?.[0] ?? "";

const outbox = new Outbox(sender, {
  onSaved(entry, answer) {
    if (answer.tally && entry.question === lead.number) $("tally").innerHTML = answer.tally;
    $("saved").textContent = outbox.unsent.length ? "Saving…" : answer.undone ? `Undone: ${answer.undone}.` : "Saved.";
    trouble("saving", "");
    if (++savedCount % ADVICE_EVERY === 0 || !$("advice").hidden) showAdvice();
    refit();
  },
  onWaiting(message) {
    $("saved").textContent = `Not saved yet: ${outbox.unsent.length}.`;
    trouble("saving", `${message} This browser keeps your decisions, and sends them as soon as it can.`);
  },
  onRefused(entry, message) {
    $("saved").textContent = "Not saved.";
    trouble("saving", "");
    const { id, title, note, request } = entry;
    refusals.set(request, { id, title: title ?? id, note, message });
    if (note) drafts.set(id, { note });
    showRefusals();
    refit();
  },
});

function trouble(kind, message) {
  troubles[kind] = message;
  say($("trouble"), troubles.saving || troubles.refit || "");
}

/** A refused decision stays in view, also after a reload, until it is dismissed. */
function showRefusals() {
  const notice = ([request, { id, title, note, message }]) => {
    const dismiss = () => {
      refusals.set(request, null);
      showRefusals();
    };
    return create(
      "p",
      { className: "bad" },
      `Your decision on “${title}” was not saved. ${message} ${note ? `Your note was: ${note} ` : ""}`,
      create("a", { href: url("/record", { id, question: lead.name }) }, "Open the record"),
      " ",
      create("button", { className: "small", onclick: dismiss }, "Dismiss"),
    );
  };
  $("refused").replaceChildren(...refusals.entries.map(notice));
}

async function showAdvice() {
  const advice = lead.screens ? await get("/api/advice", { question: lead.name }).catch(() => null) : null;
  $("advice").firstElementChild.textContent = advice;
  $("advice").hidden = !advice;
}

function setTask(given) {
  const ticks = answers?.ticks;
  task = given;
  $("guide").innerHTML = task.guide;
  answers = new Answers(task.questions, {
    onComplete: (reason) => decide("vote", reason),
    onChange: keepDraft,
    onOtherReason: () => write("reason"),
  });
  // When screening, Maybe stands between Include and Exclude.
  if (lead.screens) document.querySelector(".verdicts .include").after(maybeButton);
  answers.reset(current, ticks);
  if (document.activeElement === document.body) answers.focus();
}

async function refit() {
  isStale = true;
  if (refitting) return;
  refitting = true;
  while (isStale) {
    [isStale, decidedMeanwhile] = [false, new Set()];
    const held = [current, ...outbox.unsent].filter(Boolean).map(({ id }) => id);
    try {
      const answer = await post("/api/offers", { question: lead.number, held, resume, version: task.version });
      resume = "";
      queue = answer.records.filter(({ id }) => id !== current?.id && !decidedMeanwhile.has(id));
      trouble("refit", "");
      if (answer.task) setTask(answer.task);
      if (!current) show(queue.shift(), undefined, !isStale && !outbox.unsent.length && answer.finished);
    } catch (error) {
      trouble("refit", `No new records can be chosen. ${error.message}`);
      isStale = true;
      await pause(2000);
    }
  }
  refitting = false;
}

function show(record, entered = record && drafts.get(record.id), finished = "") {
  [current, shownAt] = [record ?? null, performance.now()];
  $("record").innerHTML = record?.html ?? (finished || '<p class="empty">Choosing the next record…</p>');
  $("record").dataset.id = record?.id ?? "";
  for (const field of ["note", "reason"]) {
    $(field).value = entered?.[field] ?? "";
    $(`${field}-field`).hidden = !$(field).value;
  }
  say($("opinion"), "");
  for (const button of ["skip", "add-note", "ask"]) $(button).disabled = !record;
  answers.reset(current, entered?.ticks);
  document.activeElement.blur();
  answers.focus();
  scrollTo(0, 0);
  $("record").scrollTo(0, 0);
  $("record").querySelector(".sentence")?.scrollIntoView({ block: "nearest" });
  announce(current && { id: record.id, question: lead.name, blind: record.blind });
  if (finished) showAdvice();
}

function isReady() {
  return current !== null && performance.now() - shownAt >= LEAST_MILLISECONDS;
}

const entered = () => ({ note: $("note").value, reason: $("reason").value, ticks: answers.ticks });

function keepDraft() {
  const draft = entered();
  if (current) drafts.set(current.id, draft.note || draft.reason || Object.keys(draft.ticks).length ? draft : null);
}

function decide(action, reason = $("reason").value.trim()) {
  if (!isReady()) return;
  const { id, title, seen } = current;
  const given = action === "vote" ? answers.changed : [];
  const request = outbox.add({ action, id, title, seen, question: lead.number, answers: given, note: $("note").value, reason });
  made.push({ name: request, record: current, entered: { ...entered(), reason } });
  drafts.set(id, null);
  decidedMeanwhile.add(id);
  document.querySelector(".messages")?.remove();
  $("saved").textContent = "Saving…";
  show(queue.shift());
}

/** The server knows this person's last action, wherever it was made, unless it is still on its way. */
async function lastAction() {
  const waiting = { why: "Your last decision is still on its way. Try again in a moment." };
  if (outbox.unsent.length) return made.at(-1) ?? waiting;
  return get("/api/undoable", { question: lead.name }).catch((error) => made.at(-1) ?? { why: error.message });
}

async function undo() {
  if (performance.now() - shownAt < LEAST_MILLISECONDS) return;
  // No key counts until the earlier record is back.
  shownAt = Number.POSITIVE_INFINITY;
  const { why, name, record, entered: before } = await lastAction();
  shownAt = performance.now();
  $("saved").textContent = why ?? "Saving…";
  if (why) return;
  if (made.at(-1)?.name === name) made.pop();
  outbox.add({ action: "undo", id: record?.id ?? "", title: record?.title, question: lead.number, undoes: name });
  if (!record) return;
  queue = [current, ...queue].filter((other) => other && other.id !== record.id);
  show(record, before);
  keepDraft();
}

async function showOpinion() {
  const record = current;
  let text = "This record was drawn at random to check the model, so its opinion stays hidden.";
  if (!record.blind) text = await get("/api/opinion", { id: record.id, question: lead.name }).then(inWords, (error) => error.message);
  if (record === current) say($("opinion"), text);
}

function inWords(opinion) {
  if (!opinion) return "The model has no opinion yet, or it would tell you how a colleague decided.";
  const view = opinion.labels
    ? `The model says: ${opinion.labels.join(", ") || "no class"}.`
    : `The model ranks it ${opinion.rank.toLocaleString()} of ${opinion.of.toLocaleString()} undecided records.`;
  return opinion.evidence.length ? `${view} Words for it: ${opinion.evidence.join(", ")}.` : view;
}

function write(field) {
  $(`${field}-field`).hidden = false;
  $(field).focus();
}

function onKeyInField(event) {
  const isEnter = event.key === "Enter" && !event.shiftKey;
  if (!["note", "reason"].includes(event.target.id) || !(isEnter || event.key === "Escape")) return;
  event.preventDefault();
  if (isEnter && event.target.id === "reason") answers.active.exclude($("reason").value.trim());
  else answers.focus();
}

function onKey(event) {
  const { target, altKey } = event;
  const key = keyOf(event);
  if (event.isComposing || event.defaultPrevented || event.getModifierState?.("AltGraph")) return;
  const inFinder = target.matches(".finder");
  if (!inFinder && target.matches("input, textarea, select, dialog *")) return onKeyInField(event);
  if (event.ctrlKey || event.metaKey || (inFinder && target.value && !altKey)) return;
  if (key === "enter" && target.matches("button, a, summary")) return;
  const button = answers.needsAlt(key) && !altKey ? null : buttonFor(key);
  if (button && (!altKey || answers.isTyped)) {
    if (!event.repeat) button.click();
  } else if (key === "enter" && current && answers.pickers.length > 1) answers.active.confirm();
  else if (answers.pickers.length > 1 && !altKey && ["arrowleft", "arrowright"].includes(key)) answers.move(key === "arrowleft" ? -1 : 1);
  else {
    // What is typed anywhere goes into the field that finds a class.
    if (event.key?.length === 1 && event.key !== " " && !altKey && answers.active.finder) answers.focus();
    return;
  }
  event.preventDefault();
}

$("skip").onclick = () => decide("skip");
$("undo").onclick = undo;
$("ask").onclick = showOpinion;
$("add-note").onclick = () => write("note");
$("note").oninput = keepDraft;
$("reason").oninput = keepDraft;
addEventListener("keydown", onKey);
$("pickers").addEventListener("click", (event) => isReady() || event.stopPropagation(), true);
// After a click on a class, Enter must mean Done, and not that class again.
$("pickers").addEventListener("click", ({ detail, target }) => detail && target.closest(".choices, .chosen") && answers.focus());
addEventListener("beforeunload", (event) => outbox.unsent.length && event.preventDefault());

$("tally").innerHTML = tally;
setTask(firstTask);
showRefusals();
showAdvice();
outbox.send();
refit();
