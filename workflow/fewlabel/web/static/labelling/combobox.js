// Finding one of many classes by typing. It follows the ARIA pattern for a combobox with a list.
import { create } from "../dom.js";

const MOST_SHOWN = 60;
const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const wordsOf = (text) => fold(text).split(/[^\p{L}\p{N}]+/u).filter(Boolean);

/** How well a class fits what was typed: the lower the better, and null for not at all. */
function fit({ name, own }, typed) {
  const [wanted, words, ownWords] = [wordsOf(typed), wordsOf(name), wordsOf(own)];
  if (!wanted.length) return name.includes(typed) ? 4 : null;
  const [phrase, whole, last] = [wanted, words, ownWords].map((parts) => parts.join(" "));
  if (last === phrase || whole === phrase) return 0;
  if (last.startsWith(phrase)) return 1;
  if (wanted.every((part) => words.includes(part))) return 2;
  if (wanted.every((part) => words.some((word) => word.startsWith(part)))) return 3;
  return wanted.every((part) => whole.includes(part)) ? 4 : null;
}

export class Combobox {
  #found = [];
  #active = -1;

  constructor(question, { onChoose, onEmptyEnter, onEmptyBackspace }) {
    Object.assign(this, { classes: question.classes, onChoose, onEmptyEnter, onEmptyBackspace });
    this.list = create("ul", { id: `classes-${question.number}`, role: "listbox", ariaLabel: "Classes", tabIndex: -1 });
    this.input = create("input", {
      className: "finder",
      role: "combobox",
      ariaLabel: `Find a class for ${question.name}`,
      ariaAutoComplete: "list",
      placeholder: "Type to find a class, or ↓ for all",
      autocomplete: "off",
      spellcheck: false,
      dir: "auto",
      oninput: () => this.#search(),
      onclick: () => this.#search(true),
      onblur: () => this.input.value || this.clear(),
      onkeydown: (event) => this.#press(event),
    });
    this.input.setAttribute("aria-controls", this.list.id);
    this.nothing = create("p", { className: "aside", role: "status" });
    // The focus stays in the field while the list is clicked.
    this.list.onmousedown = (event) => event.preventDefault();
    this.element = create("div", { className: "combobox" }, this.input, this.list, this.nothing);
    this.clear();
  }

  clear() {
    this.input.value = "";
    this.#search();
  }

  #search(showAll = false) {
    const typed = this.input.value.trim();
    const fits = typed ? this.classes.map((entry) => [fit(entry, typed), entry]).filter(([rank]) => rank !== null) : [];
    fits.sort(([a, first], [b, second]) => a - b || first.name.length - second.name.length);
    this.#found = typed ? fits.slice(0, MOST_SHOWN).map(([, entry]) => entry) : showAll ? this.classes : [];
    this.list.replaceChildren(...this.#found.map((entry, place) => this.#option(entry, place)));
    this.list.hidden = !this.#found.length;
    this.input.ariaExpanded = String(!this.list.hidden);
    this.nothing.textContent = typed && !fits.length ? "No class has that in its name." : "";
    // One letter may be a slip, such as a shortcut of another screen, so Enter takes nothing yet.
    this.#activate(fits.length && (typed.length > 1 || fits[0][0] === 0 || typed.charCodeAt(0) > 0x2e80) ? 0 : -1);
  }

  #option(entry, place) {
    return create(
      "li",
      { id: `${this.list.id}-${place}`, role: "option", dir: "auto", onclick: () => this.#choose(entry) },
      entry.parent && create("span", { className: "aside" }, `${entry.parent} > `),
      entry.own,
      entry.description && create("span", { className: "aside about" }, entry.description),
    );
  }

  #activate(place) {
    this.#active = place;
    for (const [index, option] of [...this.list.children].entries()) option.ariaSelected = String(index === place);
    const option = this.list.children[place];
    if (option) this.input.setAttribute("aria-activedescendant", option.id);
    else this.input.removeAttribute("aria-activedescendant");
    option?.scrollIntoView({ block: "nearest" });
  }

  #choose(entry) {
    this.clear();
    this.onChoose(entry.number);
  }

  #press(event) {
    if (event.isComposing || event.altKey) return;
    const { key, repeat } = event;
    if (key === "ArrowDown" || key === "ArrowUp") {
      if (!this.#found.length) this.#search(true);
      const count = this.#found.length;
      this.#activate(key === "ArrowDown" ? (this.#active + 1) % count : (Math.max(this.#active, 0) + count - 1) % count);
    } else if (key === "Escape") this.clear();
    else if (key === "Enter" && !repeat && this.#found[this.#active]) this.#choose(this.#found[this.#active]);
    else if (key === "Enter" && !repeat && !this.input.value) this.onEmptyEnter();
    else if (key === "Backspace" && !repeat && !this.input.value) this.onEmptyBackspace();
    else if (key !== "Enter") return;
    event.preventDefault();
  }
}
