// What `scroll` moves for `element`: itself, or else the largest panel or frame on screen in it.
// The page counts only if it scrolls by more than a stray margin, and no dialog has a panel of its own.
element => {
  const page = document.scrollingElement ?? document.documentElement;
  const isPage = element.matches("html") || element === document.body && !scrolls(element);
  if (!isPage && (scrolls(element) || element.matches("iframe, frame"))) return element;

  const area = isPage ? new DOMRect(0, 0, innerWidth, innerHeight) : element.getBoundingClientRect();
  const share = panel => {
    const box = panel.getBoundingClientRect();
    return Math.max(0, Math.min(box.right, area.right) - Math.max(box.left, area.left))
      * Math.max(0, Math.min(box.bottom, area.bottom) - Math.max(box.top, area.top)) / (area.width * area.height);
  };
  const largestIn = root => [root, ...allIn(root, "*")]
    .filter(each => each !== page && (scrolls(each) || each.matches("iframe, frame")) && isVisible(each) && share(each))
    .sort((a, b) => share(b) - share(a))[0];
  if (!isPage) return largestIn(element) ?? (/auto|scroll/.test(getComputedStyle(element).overflowY) ? element : null);

  const dialog = allIn(document, MODALS).findLast(isVisible), inDialog = dialog && largestIn(dialog);
  if (inDialog) return inDialog;
  const room = page.scrollHeight - page.clientHeight;
  const panel = room < innerHeight / 4 && largestIn(element);
  return panel && share(panel) > (room > 0 ? 0.5 : 0.2) ? panel : page;
}
