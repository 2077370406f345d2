// The record on the labelling screen, for the panels that other areas add to it.
const listeners = [];
let current = null;

/** Call a function now, and for each further record: with null, or `{id, question, blind}`. */
export function onRecord(listener) {
  listeners.push(listener);
  listener(current);
}

export function announce(record) {
  current = record;
  for (const listener of listeners) queueMicrotask(() => listener(record));
}
