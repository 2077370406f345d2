// The questions of one screen, answered one after the other.
import { $ } from "../dom.js";
import { showKeys } from "./keys.js";
import { Picker } from "./picker.js";

export class Answers {
  #record = null;

  /** `onComplete(reason)` comes with the last answer. */
  constructor(questions, { onComplete, onChange, onOtherReason }) {
    Object.assign(this, { onComplete, onChange });
    this.pickers = questions.map((question) => {
      const picker = new Picker(question, questions.length > 1, {
        onDone: (reason) => this.#advance(picker, reason),
        onChange: () => this.#changed(picker),
        onOtherReason,
      });
      picker.element.addEventListener("focusin", () => this.#activate(picker));
      return picker;
    });
    // Where classes are typed, no letter is a shortcut; nor a digit, if a name has a number in it.
    const typed = questions.filter(({ many }) => many).flatMap(({ classes }) => classes);
    this.isTyped = typed.length > 0;
    this.typesDigits = typed.some(({ name }) => /(^|[^\p{L}\d])\d/u.test(name));
    [this.active] = this.pickers;
    $("pickers").replaceChildren(...this.pickers.map(({ element }) => element));
    $("pickers").classList.toggle("several", questions.length > 1);
  }

  needsAlt = (key) => key !== "enter" && (/\d/.test(key) ? this.typesDigits : this.isTyped);

  /** The pickers whose conditions the answers so far meet. */
  get #asked() {
    const asked = [];
    for (const picker of this.pickers) {
      const { number, onlyIf } = picker.question;
      const isMet = ([other, classes]) =>
        asked.find(({ question }) => question.number === Number(other))?.value?.some((chosen) => classes.includes(chosen));
      if (!asked.length || (this.#record?.asked.includes(number) && Object.entries(onlyIf).every(isMet))) asked.push(picker);
    }
    return asked;
  }

  /** What is ticked, by question. */
  get ticks() {
    return Object.fromEntries(this.#asked.filter(({ value }) => value).map(({ question, value }) => [question.number, value]));
  }

  /** The answers to send: the first question's, and the others' that are new. */
  get changed() {
    const isKnown = ({ question, value }) => this.#record.known[question.number]?.toSorted().join() === value.toSorted().join();
    const sent = this.#asked.filter((picker, place) => !place || !isKnown(picker));
    return sent.map(({ question, value }) => ({ question: question.number, classes: value }));
  }

  reset(record, ticks = {}) {
    this.#record = record;
    for (const picker of this.pickers) {
      const { number } = picker.question;
      picker.reset(ticks[number] ?? record?.known[number], record?.likely[number]);
      picker.element.disabled = !record;
    }
    showKeys(this.needsAlt);
    this.#activate(this.pickers[0]);
    this.#draw();
  }

  /** Put the focus where keys count. On the record, it has a screen reader read that. */
  focus() {
    (this.#record && this.active.finder ? this.active.finder.input : $("record")).focus({ preventScroll: true });
  }

  /** Go to the question before or after. */
  move(step) {
    const asked = this.#asked;
    this.#activate(asked[asked.indexOf(this.active) + step] ?? this.active);
    this.focus();
  }

  #activate(picker) {
    this.active = picker;
    for (const other of this.pickers) other.element.classList.toggle("active", other === picker);
  }

  #draw() {
    const asked = this.#asked;
    for (const picker of this.pickers) {
      picker.element.hidden = !asked.includes(picker);
      picker.draw();
    }
  }

  #changed(picker) {
    this.#activate(picker);
    this.#draw();
    this.onChange();
  }

  #advance(picker, reason) {
    const asked = this.#asked;
    const next = asked[asked.indexOf(picker) + 1] ?? asked.find(({ value }) => !value);
    if (!next) return this.onComplete(reason);
    this.#changed(next);
    this.focus();
    next.element.scrollIntoView({ block: "nearest" });
  }
}
