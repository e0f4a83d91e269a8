// A trace gives an input's target only by its number, so leave its name there, spelled as Chrome spells them.

const nameInTrace = (verb, element) => console.timeStamp(`capd ${verb} ${element.nodeName}` + ["id", "class"]
  .filter(name => element.getAttribute(name)).map(name => ` ${name}='${element.getAttribute(name)}'`).join(""));

module.exports = { nameInTrace };
