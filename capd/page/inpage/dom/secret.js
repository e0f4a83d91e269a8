// Which fields hold a secret, whose value no capture, snapshot or error may give away.
const { allIn } = require("./tree.js");

const MARKED = ["[type=password]", "[name*=password i]",
  ...["current-password", "new-password", "one-time-code", "cc-number", "cc-csc"]
    .map(token => `[autocomplete~=${token} i]`)].join();
const TAKES_TEXT = `textarea, [contenteditable]:not([contenteditable=false]),
  input:not([type=checkbox], [type=radio], [type=submit], [type=button], [type=reset], [type=image])`;

const seen = new WeakSet();

const showsDots = style => style.getPropertyValue("-webkit-text-security") !== "none";

// A field stays secret once it has been seen so, since a "show password" button changes its type.
const isSecretField = element => {
  if (!element.matches(TAKES_TEXT)) return false;
  if (element.matches(MARKED) || showsDots(getComputedStyle(element))) seen.add(element);
  return seen.has(element);
};

const secretFields = () => allIn(document, TAKES_TEXT).filter(isSecretField);

module.exports = { showsDots, isSecretField, secretFields };
