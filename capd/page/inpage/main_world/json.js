// Returns an object as JSON, or nothing if that would not be true to it. It gives up early on one past the limits.
/** @param {object} object @param {number} mostCharacters @param {number} mostDepth */
const toJson = (object, mostCharacters, mostDepth) => {
  const depths = new Map();
  let size = 0;
  /** @param {string} key @param {unknown} value @this {object} */
  function checked(key, value) {
    const isContainer = typeof value === "object" && value !== null, depth = (depths.get(this) ?? 0) + 1;
    if (isContainer && !Array.isArray(value) && Object.prototype.toString.call(value) !== "[object Object]")
      throw value;
    size += 2 + (Array.isArray(this) ? 0 : key.length) + (typeof value === "string" ? value.length : 0);
    if (size > mostCharacters || depth > mostDepth) throw value;
    if (isContainer) depths.set(value, depth);
    return typeof value === "string" ? value.toWellFormed() : value;
  }
  try {
    return JSON.stringify(object, checked);
  } catch {
    return null;
  }
};

module.exports = { toJson };
