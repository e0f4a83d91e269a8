// What a login leaves in one tab: its session storage, and perhaps the form that asks for the password again.
const { secretFields } = require("../dom/secret.js");

/** @typedef {{name: string, value: string}} Item */

/** @returns {[string, Item[]]} */
const sessionItems = () => {
  if (!/^https?:/.test(origin)) return [origin, []];
  return [origin, Object.entries(sessionStorage).map(([name, value]) => ({ name, value }))];
};

/** @param {string} own @param {Item[]} items */
const giveSessionItems = (own, items) => {
  if (origin === own) for (const { name, value } of items) sessionStorage.setItem(name, value);
};

// Several such fields are a form that changes the password.
const asksForPassword = () => secretFields().filter(field => field.checkVisibility()).length === 1;

module.exports = { sessionItems, giveSessionItems, asksForPassword };
