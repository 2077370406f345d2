// The language model's answer for the record in view. It is fetched only when it is asked for.
import { onRecord } from "../current.js";
import { $, create } from "../dom.js";
import { get } from "../server.js";

const card = $("suggestion");
const button = card.querySelector("button");
const list = $("suggestion-answers");
const TONES = { passes: "include", fails: "exclude", unclear: "maybe" };
let current = null;

const aside = (text) => create("p", { className: "aside" }, text);
const tag = (text, tone = "") => create("span", { className: `tag ${tone}`, dir: "auto" }, text);

function criterion({ criterion: text, verdict, quotation, found }) {
  const quoted = found && create("blockquote", { dir: "auto" }, quotation);
  const invented = found === false && aside("Its quotation is not in the text.");
  return create("li", {}, tag(verdict, TONES[verdict]), " ", text, quoted, invented);
}

function answer({ model, labels, problem, criteria }) {
  const names = labels?.length ? labels : [labels ? "no class" : `no answer: ${problem}`];
  const said = create("p", { className: "row" }, create("strong", {}, model), ...names.map((name) => tag(name)));
  return create("div", {}, said, create("ul", { className: "plain lines" }, ...criteria.map(criterion)));
}

function show(children) {
  list.replaceChildren(...children);
  button.setAttribute("aria-expanded", children.length > 0);
}

async function fetched(record) {
  try {
    const { blind, answers } = await get("/api/suggestions", { id: record.id, question: record.question });
    if (blind) return [aside("This record was drawn at random to measure the models, so their answers stay hidden.")];
    if (!answers.length) return [aside("No model has answered for this record.")];
    return [...answers.map(answer), aside("A suggestion, not a decision.")];
  } catch (error) {
    return [aside(error.message)];
  }
}

button.addEventListener("click", async () => {
  const record = current;
  if (!record || record.blind || list.childElementCount) return show([]);
  const children = await fetched(record);
  if (record === current) show(children);
});

function follow(record) {
  current = record;
  card.hidden = !record || record.blind;
  show([]);
}

if (card.dataset.id) follow({ ...card.dataset });
else onRecord(follow);
