/** Fill an element with text, marking whole keywords. A star stands for any letters. */
export function highlight(element, text, keywords) {
  const escaped = keywords
    .filter((word) => /[^*]/.test(word))
    .sort((a, b) => b.length - a.length)
    .map((word) => word.replace(/[.+?^${}()|[\]\\]/g, "\\$&").replace(/\*+/g, "\\p{L}*"));
  const pattern = new RegExp(`(?<!\\p{L})(${escaped.join("|")})(?!\\p{L})`, "giu");
  const parts = escaped.length ? text.split(pattern) : [text];
  const mark = (textContent) => Object.assign(document.createElement("mark"), { textContent });
  element.replaceChildren(...parts.map((part, index) => (index % 2 ? mark(part) : part)));
}
