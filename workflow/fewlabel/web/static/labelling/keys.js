// Keys, on any keyboard layout. A button says which key presses it with `data-key`.
import { create } from "../dom.js";

/** The letter or digit that was meant: as the layout has it if that is Latin, or else by its place. */
export function keyOf({ key = "", code = "" }) {
  if (/^[a-z0-9]$/i.test(key)) return key.toLowerCase();
  const isOtherScript = key === "Dead" || (key.length === 1 && key.charCodeAt(0) > 127);
  const byPlace = code.match(isOtherScript ? /^(?:Key|Digit)(.)$/ : /^Digit(.)$/);
  return (byPlace?.[1] ?? key).toLowerCase();
}

/** Show each button's key. Where `needsAlt(key)`, the bare key is left for typing. */
export function showKeys(needsAlt) {
  for (const button of document.querySelectorAll("[data-key]")) {
    const { key } = button.dataset;
    const name = key === "enter" ? "Enter" : key.toUpperCase();
    button.querySelector("kbd")?.remove();
    button.append(create("kbd", { ariaHidden: "true" }, needsAlt(key) ? `Alt ${name}` : name));
    button.ariaKeyShortcuts = needsAlt(key) ? `Alt+${name}` : name;
  }
}

/** The button that a key presses now, if there is one. */
export function buttonFor(key) {
  const isLive = (button) => !button.disabled && !button.closest("[hidden], .picker:not(.active)");
  return [...document.querySelectorAll("[data-key]")].find((button) => button.dataset.key === key && isLive(button));
}
