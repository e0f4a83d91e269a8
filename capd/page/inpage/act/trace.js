// A trace gives an input's target only by its number, so leave its name there, spelled as Chrome spells them.
const { attribute } = require("../dom/native.js");

/** @param {string} verb @param {Element} element */
const nameInTrace = (verb, element) => console.timeStamp(`capd ${verb} ${element.nodeName}` + ["id", "class"]
  .filter(name => attribute(element, name)).map(name => ` ${name}='${attribute(element, name)}'`).join(""));

module.exports = { nameInTrace };
