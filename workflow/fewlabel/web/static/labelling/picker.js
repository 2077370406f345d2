// One question's answer: buttons for a few classes, and a combobox for many.
import { create, say } from "../dom.js";
import { Combobox } from "./combobox.js";

const SCREENING_KEYS = { include: "i", exclude: "e" };

export class Picker {
  /** The chosen classes' numbers. Null is no answer, and the empty list is "no class". */
  value = null;

  /** `onDone(reason)` says that the answer is complete, and `onChange` that a tick has changed. */
  constructor(question, isNamed, { onDone, onChange, onOtherReason }) {
    Object.assign(this, { question, onDone, onChange });
    this.choices = create("div", { className: question.screens ? "choices verdicts" : "choices" });
    this.chosen = create("div", { className: "chosen" });
    this.hint = create("p", { className: "note", role: "status", hidden: true });
    if (question.many) {
      this.finder = new Combobox(question, {
        onChoose: (number) => this.#choose(number, true),
        onEmptyEnter: () => this.confirm(),
        onEmptyBackspace: () => this.value?.length && this.#set(this.value.slice(0, -1)),
      });
    } else this.choices.append(...this.#classButtons());
    this.element = create(
      "fieldset",
      { className: "picker" },
      create("legend", { className: isNamed ? "" : "unseen" }, question.name),
      question.many && this.chosen,
      this.finder?.element,
      this.choices,
      question.screens && this.#reasons(onOtherReason),
      question.several && this.#ending(),
      this.hint,
    );
  }

  #button(key, properties, ...children) {
    const button = create("button", { type: "button", ...properties }, create("span", { dir: "auto" }, ...children));
    if (key !== null) button.dataset.key = key;
    return button;
  }

  #classButton(entry, key) {
    const { number, tone, parent, own, description } = entry;
    const properties = { value: number, className: tone, title: description, onclick: () => this.#choose(number) };
    const name = this.question.screens ? own[0].toUpperCase() + own.slice(1) : own;
    return this.#button(key, properties, parent && create("span", { className: "parent" }, `${parent} > `), name);
  }

  #classButtons() {
    const { classes, screens } = this.question;
    if (!screens) return classes.map((entry, place) => this.#classButton(entry, place + 1));
    const order = (entry) => ["exclude", "include"].indexOf(entry.tone);
    const ordered = classes.toSorted((a, b) => order(b) - order(a));
    return ordered.map((entry, place) => this.#classButton(entry, SCREENING_KEYS[entry.tone] ?? (place === 2 ? "o" : null)));
  }

  #reasons(onOtherReason) {
    const buttons = this.question.reasons.map((reason, place) =>
      this.#button(place < 9 ? place + 1 : null, { onclick: () => this.exclude(reason) }, reason),
    );
    const other = this.#button("r", { id: "add-reason", onclick: onOtherReason }, buttons.length ? "Another reason" : "Type a reason");
    const open = matchMedia("(min-width: 56rem)").matches;
    return create("details", { className: "reasons", open }, create("summary", {}, "Exclude with a reason"), create("div", {}, ...buttons, other));
  }

  #ending() {
    const noClass = () => {
      this.value = [];
      this.onDone();
    };
    return create(
      "div",
      { className: "ending" },
      this.#button("0", { onclick: noClass }, "No class"),
      this.#button("enter", { className: "primary", onclick: () => this.confirm() }, "Done"),
    );
  }

  exclude(reason) {
    this.value = [this.question.classes.find(({ tone }) => tone === "exclude").number];
    this.onDone(reason);
  }

  /** Take the answer as it stands. Nothing is taken for "no class", which has a button of its own. */
  confirm() {
    if (this.value) this.onDone();
    else say(this.hint, this.question.several ? "Choose a class first, or “No class”." : "Choose a class first.");
  }

  #choose(number, onlyAdd = false) {
    const others = (this.value ?? []).filter((other) => other !== number);
    if (this.question.several) this.#set(this.value?.includes(number) && !onlyAdd ? others : [...others, number]);
    else {
      this.value = [number];
      this.onDone();
    }
  }

  #set(numbers) {
    this.value = numbers.length ? numbers : null;
    this.onChange();
  }

  /** Start on a record, with what is known of it, and the likeliest classes for the number keys. */
  reset(value, likely = []) {
    const find = (number) => this.question.classes.find((entry) => entry.number === number);
    this.value = value?.every(find) ? value : null;
    if (!this.finder) return;
    this.finder.clear();
    this.choices.replaceChildren(...likely.filter(find).map((number, place) => this.#classButton(find(number), place + 1)));
    if (likely.length) this.choices.prepend(create("p", { className: "aside" }, "Likeliest, says the model"));
  }

  draw() {
    say(this.hint, "");
    for (const button of this.choices.querySelectorAll("button[value]")) {
      button.ariaPressed = String(Boolean(this.value?.includes(Number(button.value))));
    }
    const chip = ({ number, name }) => {
      const onclick = () => this.#set(this.value.filter((other) => other !== number));
      return create("button", { type: "button", ariaLabel: `Remove ${name}`, dir: "auto", onclick }, `${name} ✕`);
    };
    this.chosen.replaceChildren(...this.question.classes.filter(({ number }) => this.value?.includes(number)).map(chip));
  }
}
