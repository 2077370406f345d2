/** A small mapping that outlives the page. Its entries are in the order in which they were set. */
export class Stored {
  constructor(key) {
    this.key = key;
  }

  get entries() {
    return JSON.parse(localStorage.getItem(this.key)) ?? [];
  }

  get(name) {
    return this.entries.find(([other]) => other === name)?.[1];
  }

  /** Null removes the entry. */
  set(name, value) {
    const entries = this.entries.filter(([other]) => other !== name);
    if (value !== null) entries.push([name, value]);
    if (entries.length) localStorage.setItem(this.key, JSON.stringify(entries));
    else localStorage.removeItem(this.key);
  }
}
