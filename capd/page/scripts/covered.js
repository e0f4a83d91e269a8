// The kinds of thing that lie over the page, once `uncover` has had its turn.
// Uses covers.js.
() => {
  globalThis.capdUncovering?.sweep();
  return findCovers().map(cover => cover.kind);
}
