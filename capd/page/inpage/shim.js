// CommonJS for capd's own world of a document. `loader.py` sends this ahead of the first modules.
globalThis[Symbol.for("capd")] ??= (() => {
  const factories = new Map(), modules = new Map();

  const load = name => {
    if (!modules.has(name)) {
      const module = { exports: {} };
      factories.get(name)(module, path => load(new URL(path, `capd:///${name}`).pathname.slice(1)));
      modules.set(name, module.exports);
    }
    return modules.get(name);
  };

  return { define: (name, factory) => factories.set(name, factory), require: load };
})();
