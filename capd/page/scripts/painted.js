// Resolves once what the page has done so far is on the screen.
async () => {
  await frame();
  await frame();
}
