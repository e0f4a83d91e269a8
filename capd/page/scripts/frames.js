// Resolves after two animation frames. A hidden frame gets none, so a timer stands in.
() => new Promise(resolve => {
  requestAnimationFrame(() => requestAnimationFrame(() => resolve()));
  setTimeout(resolve, 500);
})
