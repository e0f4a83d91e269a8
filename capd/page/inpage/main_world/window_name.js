// A window keeps its name from one page to the next. This takes it away as a bulk row's first document begins, which
// is the one that follows a history of a single blank page. To do it on that page would cost a realm for each world.
const install = () => {
  if (top !== self || !window.name || history.length > 2) return;
  if ((navigation.activation?.navigationType ?? "push") === "push") window.name = "";
};

module.exports = { install };
