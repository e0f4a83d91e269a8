// An origin's local storage and IndexedDB, in Playwright's format. `unsaved` counts the records that it
// cannot hold, such as keys that the browser does not give out.

/** @param {Record<string, string>} arrayTypes */
const readStorage = async arrayTypes => {
  /** @template T @param {IDBRequest<T>} request @returns {Promise<T>} */
  const done = request => new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
  /** @param {Uint8Array} bytes */
  const base64 = bytes => btoa(Array.from(bytes, byte => String.fromCharCode(byte)).join(""));
  /** @param {any} value @param {Map<object, number>} [ids] @returns {unknown} */
  const encoded = (value, ids = new Map()) => {
    if (value == null || (typeof value === "number" && !isFinite(value))) return { v: String(value) };
    if (typeof value === "bigint") return { bi: String(value) };
    if (typeof value !== "object") return value;
    if (value instanceof Date) return { d: value.toJSON() };
    if (value instanceof RegExp) return { r: { p: value.source, f: value.flags } };
    if (value instanceof ArrayBuffer) return { ab: { b: base64(new Uint8Array(value)) } };
    const k = Object.keys(arrayTypes).find(kind => value instanceof Reflect.get(globalThis, arrayTypes[kind]));
    if (k) return { ta: { b: base64(new Uint8Array(value.buffer, value.byteOffset, value.byteLength)), k } };
    if (ids.has(value)) return { ref: ids.get(value) };
    const id = ids.set(value, ids.size + 1).size;
    if (Array.isArray(value)) return { a: Array.from(value, item => encoded(item, ids)), id };
    if (Object.getPrototypeOf(value) !== Object.prototype) throw new TypeError("it has no encoding");
    return { o: Object.entries(value).map(([k, item]) => ({ k, v: encoded(item, ids) })), id };
  };
  /** @param {string} name @param {unknown} value */
  const field = (name, value) => {
    const form = encoded(value);
    return { [form === value ? name : `${name}Encoded`]: form };
  };
  /** @param {IDBObjectStore | IDBIndex} owner */
  const path = ({ keyPath }) =>
    keyPath === null ? {} : { [Array.isArray(keyPath) ? "keyPathArray" : "keyPath"]: keyPath };

  let unsaved = 0;
  /** @param {IDBObjectStore} store */
  const readStore = async store => {
    const indexes = [...store.indexNames].map(name => store.index(name))
      .map(index => ({ name: index.name, ...path(index), multiEntry: index.multiEntry, unique: index.unique }));
    const [keys, values] = await Promise.all([done(store.getAllKeys()), done(store.getAll())]);
    const records = values.flatMap((value, at) => {
      try {
        return { ...store.keyPath === null && field("key", keys[at]), ...field("value", value) };
      } catch {
        unsaved++;
        return [];
      }
    });
    return { name: store.name, autoIncrement: store.autoIncrement, ...path(store), records, indexes };
  };
  const databases = [];
  for (const { name = "" } of await indexedDB.databases()) {
    const database = await done(indexedDB.open(name));
    const stores = [...database.objectStoreNames].map(store => database.transaction(store).objectStore(store));
    databases.push({ name, version: database.version, stores: await Promise.all(stores.map(readStore)) });
    database.close();
  }
  const items = Object.keys(localStorage).map(name => ({ name, value: localStorage.getItem(name) }));
  return { localStorage: items, indexedDB: databases, unsaved };
};

module.exports = { readStorage };
