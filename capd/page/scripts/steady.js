// A capture beyond the viewport changes no size, yet fires `resize`, and pages answer by clearing their
// canvases. Only a listener that was there before theirs can hold the event back.
() => {
  let held = false;
  addEventListener("capd-steady", event => held = event.detail);
  addEventListener("resize", event => held && event.stopImmediatePropagation());
}
