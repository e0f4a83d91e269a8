// A window keeps its name from one page to the next.
const forgetName = () => void (window.name = "");

module.exports = { forgetName };
