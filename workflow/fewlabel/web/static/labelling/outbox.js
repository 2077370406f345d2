import { pause, post } from "../server.js";

/** Decisions that are not yet on disk. They outlive the tab, and are sent in order.
 *
 * Each has a storage key of its own, so that tabs do not overwrite each other's. Two tabs may send
 * the same one, which the server knows by its `request`: the tab's name and a number.
 */
export class Outbox {
  #sending = false;
  #tab = crypto.randomUUID();
  #count = 0;

  /** `sender` has the `project`, its `folder`, who decides (`by`), and whether that is the `owner`. */
  constructor(sender, { onSaved, onWaiting, onRefused }) {
    Object.assign(this, { sender, onSaved, onWaiting, onRefused });
    this.unsent = Object.keys(localStorage)
      .filter((key) => key.startsWith(`${sender.project}/`))
      .map((key) => JSON.parse(localStorage.getItem(key)))
      .filter((entry) => this.#isOurs(entry))
      .sort((a, b) => a.time - b.time);
  }

  /** Several people may share a browser. An entry with no folder is from the first version's page. */
  #isOurs({ folder, owner, by }) {
    if (folder === undefined) return this.sender.owner;
    return folder === this.sender.folder && (owner ? this.sender.owner : by === this.sender.by);
  }

  /** Returns the request's name, by which an undo refers to it. */
  add(decision) {
    const time = performance.timeOrigin + performance.now();
    const entry = { ...decision, ...this.sender, request: `${this.#tab}.${++this.#count}`, time };
    localStorage.setItem(`${entry.project}/${entry.request}`, JSON.stringify(entry));
    this.unsent.push(entry);
    this.send();
    return entry.request;
  }

  async send() {
    if (this.#sending) return;
    this.#sending = true;
    while (this.unsent.length) {
      const [entry] = this.unsent;
      let answer;
      try {
        answer = await post(entry.folder === undefined ? "/api/decide" : "/api/decisions", entry);
      } catch (error) {
        if (error.final) {
          this.#remove(entry);
          this.onRefused(entry, error.message);
        } else {
          this.onWaiting(error.message);
          await pause(1000);
        }
        continue;
      }
      this.#remove(entry);
      this.onSaved(entry, answer);
    }
    this.#sending = false;
  }

  #remove(entry) {
    localStorage.removeItem(`${entry.project}/${entry.request}`);
    this.unsent.shift();
  }
}
