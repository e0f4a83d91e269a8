// CommonJS for capd's own world of a document. `loader.py` sends this ahead of the first modules.
/** @type {any} */ (globalThis)[Symbol.for("capd")] ??= (() => {
  const factories = new Map(), modules = new Map();

  /** @param {string} name @param {Function} factory */
  const define = (name, factory) => factories.set(name, factory);
  /** @param {string} name */
  const load = name => {
    /** @param {string} path */
    const relative = path => load(new URL(path, `capd:///${name}`).pathname.slice(1));
    if (!modules.has(name)) modules.set(name, factories.get(name)({}, relative));
    return modules.get(name);
  };

  return { define, require: load };
})();
