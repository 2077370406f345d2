import { ask, pause } from "./server.js";

/** Decisions that are not yet on disk. They outlive the tab, and are sent in order.
 *
 * Each has a storage key of its own, so that tabs do not overwrite each other's. Two tabs may send
 * the same one, which the server knows by its `request`.
 */
export class Outbox {
  #sending = false;

  constructor(project, { onSaved, onWaiting, onRefused }) {
    Object.assign(this, { project, onSaved, onWaiting, onRefused });
    this.unsent = Object.keys(localStorage)
      .filter((key) => key.startsWith(`${project}/`))
      .map((key) => JSON.parse(localStorage.getItem(key)))
      .sort((a, b) => a.time - b.time);
  }

  /** Returns the request's name, by which an undo refers to it. */
  add(decision) {
    const time = performance.timeOrigin + performance.now();
    const entry = { ...decision, project: this.project, request: crypto.randomUUID(), time };
    localStorage.setItem(`${this.project}/${entry.request}`, JSON.stringify(entry));
    this.unsent.push(entry);
    this.send();
    return entry.request;
  }

  async send() {
    if (this.#sending) return;
    this.#sending = true;
    while (this.unsent.length) {
      const [entry] = this.unsent;
      try {
        const tally = await ask("/api/decide", entry);
        this.#remove(entry);
        this.onSaved(entry, tally);
      } catch (error) {
        if (error.final) {
          this.#remove(entry);
          this.onRefused(entry, error.message);
        } else {
          this.onWaiting(error.message);
          await pause(1000);
        }
      }
    }
    this.#sending = false;
  }

  #remove(entry) {
    localStorage.removeItem(`${this.project}/${entry.request}`);
    this.unsent.shift();
  }
}
