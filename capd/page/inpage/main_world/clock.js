// Starts the date at `start`, from where it runs on, and seeds `Math.random`. With null, both are real again.

/** @param {string | null} start */
const install = start => {
  const key = Symbol.for("capd.clock");
  const takeOver = () => {
    const RealDate = Date, realNow = Date.now, realRandom = Math.random;
    let offset = 0;
    /** @type {bigint | null} */
    let seed = null;
    const now = () => realNow() + offset;
    // Proxies, so that the functions still look native and `instanceof Date` holds.
    /**
     * @param {any} owner
     * @param {string} name
     * @param {ProxyHandler<Function>["apply"]} apply
     * @param {ProxyHandler<Function>} [traps]
     */
    const replace = (owner, name, apply, traps) => owner[name] = new Proxy(owner[name], { apply, ...traps });
    replace(RealDate, "now", now);
    RealDate.prototype.constructor = replace(globalThis, "Date", () => new RealDate(now()).toString(), {
      /** @param {Function} target @param {unknown[]} given @param {Function} subclass */
      construct: (target, given, subclass) => Reflect.construct(target, given.length ? given : [now()], subclass),
    });
    const formats = Intl.DateTimeFormat.prototype, format = Object.getOwnPropertyDescriptor(formats, "format");
    Object.defineProperty(formats, "format", { get() { return (date = now()) => format?.get?.call(this)(date); } });
    replace(formats, "formatToParts", (target, self, [date = now()]) => target.call(self, date));
    if (globalThis.Temporal) {
      const { Now, Instant } = Temporal;
      const zoned = (zone = Now.timeZoneId()) => Now.instant().toZonedDateTimeISO(zone);
      replace(Now, "instant", () => Instant.fromEpochMilliseconds(now()));
      replace(Now, "zonedDateTimeISO", (_, __, [zone]) => zoned(zone));
      for (const part of ["DateTime", "Date", "Time"])
        replace(Now, `plain${part}ISO`, (_, __, [zone]) => zoned(zone)[`toPlain${part}`]());
    }
    replace(Math, "random", () => {
      if (seed === null) return realRandom();
      seed = BigInt.asUintN(64, seed * 6364136223846793005n + 1442695040888963407n);  // Knuth's MMIX constants
      return Number(seed >> 11n) / 2 ** 53;
    });
    return (/** @type {string | null} */ time) =>
      [offset, seed] = time === null ? [0, null] : [RealDate.parse(time) - realNow(), 1n];
  };
  if (!(key in globalThis)) Object.defineProperty(globalThis, key, { value: takeOver() });
  Reflect.get(globalThis, key)(start);
};

module.exports = { install };
