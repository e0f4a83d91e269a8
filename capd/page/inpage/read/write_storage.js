// Gives an origin the local storage and IndexedDB of a file in Playwright's format.
const { Refusal } = require("../dom/refusal.js");

/** @param {any} saved @param {Record<string, string>} arrayTypes */
const write = async (saved, arrayTypes) => {
  /** @param {string} text */
  const buffer = text => Uint8Array.from(atob(text), character => character.charCodeAt(0)).buffer;
  /** @param {any} form @param {Map<number, object>} [ids] @returns {any} */
  const decoded = (form, ids = new Map()) => {
    if (form === null || typeof form !== "object") return form;
    if (Array.isArray(form)) return untagged(form, ids);
    if ("v" in form) return form.v === "null" ? null : form.v === "undefined" ? undefined : Number(form.v);
    if ("bi" in form) return BigInt(form.bi);
    if ("d" in form) return new Date(form.d);
    if ("r" in form) return new RegExp(form.r.p, form.r.f);
    if ("e" in form) return Object.assign(new Error(form.e.m), { name: form.e.n });
    if ("ab" in form) return buffer(form.ab.b);
    if ("ta" in form) return new (Reflect.get(globalThis, arrayTypes[form.ta.k]))(buffer(form.ta.b));
    if ("ref" in form) return ids.get(form.ref);
    /** @type {any} */
    const whole = form.a ? [] : {};
    const { id } = form;
    ids.set(id, whole);
    for (const [index, item] of form.a?.entries() ?? []) whole[index] = decoded(item, ids);
    for (const { k, v } of form.o ?? []) whole[k] = decoded(v, ids);
    return whole;
  };
  // From 1.66 on, Playwright writes a container as its kind and then its items. Containers count from 1.
  /** @param {any[]} form @param {Map<number, object>} ids @returns {unknown} */
  const untagged = ([kind, ...items], ids) => {
    /** @type {any} */
    const whole = { a: [], o: {}, m: new Map(), s: new Set() }[/** @type {string} */ (kind)];
    if (!whole) throw new TypeError(`a record has the unknown kind ${JSON.stringify(kind)}`);
    ids.set(ids.size + 1, whole);
    const values = items.map(item => decoded(item, ids));
    for (const [at, value] of values.entries()) {
      if (kind === "a") whole.push(value);
      else if (kind === "s") whole.add(value);
      else if (at % 2 && kind === "m") whole.set(values[at - 1], value);
      else if (at % 2) whole[values[at - 1]] = value;
    }
    return whole;
  };
  /** @param {any} record @param {string} name */
  const field = (record, name) => name in record ? record[name] : decoded(record[`${name}Encoded`]);
  /** @param {any} owner */
  const path = owner => owner.keyPathArray ?? owner.keyPath;

  for (const { name, value } of saved.localStorage) localStorage.setItem(name, value);
  for (const { name, version, stores } of saved.indexedDB ?? []) {
    const database = await new Promise((resolve, reject) => {
      const opening = indexedDB.open(name, version);
      opening.onupgradeneeded = () => {
        for (const store of stores) {
          if (opening.result.objectStoreNames.contains(store.name)) continue;
          const made = opening.result.createObjectStore(store.name, { ...store, keyPath: path(store) });
          for (const index of store.indexes ?? []) made.createIndex(index.name, path(index), index);
        }
      };
      opening.onsuccess = () => resolve(opening.result);
      opening.onerror = opening.onblocked = () =>
        reject(new Error(`the database ${name} is in use at another version`));
    });
    for (const store of stores) {
      await new Promise((resolve, reject) => {
        const writing = database.transaction(store.name, "readwrite");
        for (const record of store.records)
          writing.objectStore(store.name).put(field(record, "value"), field(record, "key"));
        writing.oncomplete = resolve;
        writing.onabort = () => reject(writing.error);
      });
    }
    database.close();
  }
};

// The file is the user's, so whatever the browser does not take is the file's fault.
/** @param {unknown} saved @param {Record<string, string>} arrayTypes */
const writeStorage = (saved, arrayTypes) => write(saved, arrayTypes).catch(error => {
  throw new Refusal(error.message);
});

module.exports = { writeStorage };
