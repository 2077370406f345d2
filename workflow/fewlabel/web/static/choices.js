const $ = (id) => document.getElementById(id);
const create = (tag, properties) => Object.assign(document.createElement(tag), properties);

/** The classes' buttons. Up to nine have keys, and more are found by typing. */
export class Choices {
  constructor({ classes, positive, multiLabel }, decide) {
    Object.assign(this, { multiLabel, decide, many: classes.length > 9 });
    const names = positive ? [positive, ...classes.filter((name) => name !== positive)] : classes;
    this.buttons = names.map((name, index) => {
      const button = create("button", { value: name, onclick: () => this.#choose(button) });
      if (!this.many) {
        button.dataset.key = (positive && "ie"[index]) || index + 1;
        button.append(create("kbd", { textContent: button.dataset.key.toUpperCase() }), " ");
      }
      button.append(name);
      return button;
    });
    $("choices").append(...this.buttons);
    $("choices").classList.toggle("many", this.many);
    $("filter-field").hidden = !this.many;
    $("confirm").hidden = !multiLabel;
    $("confirm").onclick = () =>
      decide(this.buttons.filter((button) => button.ariaPressed === "true").map(({ value }) => value));
    $("filter").oninput = () => this.#filter();
    $("filter").onkeydown = (event) => {
      if (event.key !== "Enter" || event.repeat || event.isComposing) return;
      if ($("filter").value.trim()) this.best?.click();
      else if (multiLabel) $("confirm").click();
    };
  }

  #choose(button) {
    if (!this.multiLabel) return this.decide([button.value]);
    button.ariaPressed = String(button.ariaPressed !== "true");
    $("filter").value = "";
    this.#filter();
  }

  /** Leave the classes that hold all typed words. Enter takes the shortest. */
  #filter() {
    const words = $("filter").value.toLowerCase().split(/\s+/).filter(Boolean);
    for (const button of this.buttons) {
      button.hidden = !words.every((word) => button.value.toLowerCase().includes(word));
    }
    const shown = this.buttons.filter((button) => words.length && !button.hidden);
    [this.best] = shown.sort((a, b) => a.value.length - b.value.length);
    for (const button of this.buttons) button.classList.toggle("first", button === this.best);
  }

  reset(enabled) {
    for (const button of [...this.buttons, $("confirm")]) button.disabled = !enabled;
    if (this.multiLabel) for (const button of this.buttons) button.ariaPressed = "false";
    $("filter").value = "";
    this.#filter();
  }
}
