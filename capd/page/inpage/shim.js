// CommonJS for capd's own world of a document. `loader.py` sends this ahead of the first modules.
/** @type {any} */ (globalThis)[Symbol.for("capd")] ??= (() => {
  const factories = new Map(), modules = new Map();

  /** @param {string} name @param {Function} factory */
  const define = (name, factory) => factories.set(name, factory);
  // Each `eval` gives a module its own name in stacks. A page's policy allows it only during the protocol's call.
  /** @param {Record<string, string>} sources */
  const compile = sources => Object.entries(sources).forEach(([name, source]) => define(name,
    (0, eval)(`(module, require) => {"use strict";${source};return module.exports}\n//# sourceURL=capd:///${name}`)));
  /** @param {string} name */
  const load = name => {
    /** @param {string} path */
    const relative = path => load(new URL(path, `capd:///${name}`).pathname.slice(1));
    if (!modules.has(name)) modules.set(name, factories.get(name)({}, relative));
    return modules.get(name);
  };

  return { define, compile, require: load };
})();
