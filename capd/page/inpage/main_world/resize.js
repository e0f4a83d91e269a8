// A capture beyond the viewport changes no size, yet fires `resize`, and pages answer by clearing their
// canvases. It also takes a touch screen away for a moment. Only a listener that was there before the page's
// can hold these events back.

const install = () => {
  let held = false;
  /** @param {Event} event */
  const holdBack = event => held && event.stopImmediatePropagation();
  addEventListener("capd-steady", event => held = event.detail);
  addEventListener("resize", holdBack);
  if (!navigator.maxTouchPoints) return;
  globalThis.matchMedia = new Proxy(matchMedia, {
    apply(...call) {
      const list = Reflect.apply(...call);
      if (/pointer|hover/.test(list.media)) list.addEventListener("change", holdBack);
      return list;
    },
  });
};

module.exports = { install };
