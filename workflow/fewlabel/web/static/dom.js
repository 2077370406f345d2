export const $ = (id) => document.getElementById(id);

/** A new element. Children that are strings stay text, and empty ones are left out. */
export function create(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

/** Show a text, or hide the element if there is none. The same text is not announced again. */
export function say(element, text) {
  if (element.textContent !== text) element.textContent = text;
  element.hidden = !text;
}

/** Open a page, even if it is this one with another anchor. */
export function go(address) {
  const target = new URL(address, location);
  const isHere = target.pathname === location.pathname && target.search === location.search;
  if (!isHere) return location.assign(target);
  history.replaceState(null, "", target);
  location.reload();
}
