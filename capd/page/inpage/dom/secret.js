// Which fields hold a secret, whose value no capture, snapshot or error may give away.
const { matches } = require("./native.js");
const { allIn } = require("./tree.js");

const MARKED = ["[type=password]", "[name*=password i]",
  ...["current-password", "new-password", "one-time-code", "cc-number", "cc-csc"]
    .map(token => `[autocomplete~=${token} i]`)].join();
const TAKES_TEXT = `textarea, [contenteditable]:not([contenteditable=false]),
  input:not([type=checkbox], [type=radio], [type=submit], [type=button], [type=reset], [type=image])`;

const seen = new WeakSet();

/** @param {Style} style */
const showsDots = style => style.getPropertyValue("-webkit-text-security") !== "none";

// A field stays secret once it has been seen so, since a "show password" button changes its type.
/** @param {Element} element */
const isSecretField = element => {
  if (!matches(element, TAKES_TEXT)) return false;
  if (matches(element, MARKED) || showsDots(getComputedStyle(element))) seen.add(element);
  return seen.has(element);
};

const secretFields = () => allIn(document, TAKES_TEXT).filter(isSecretField);

module.exports = { showsDots, isSecretField, secretFields };
