// What the page's own listeners hear of a picture.

// A capture beyond the viewport changes no size, yet fires `resize`, and pages answer by clearing their
// canvases. It also takes a touch screen away for a moment. Only a listener that was there before the page's
// can hold these events back.
const holdBackEvents = () => {
  let held = false;
  /** @param {Event} event */
  const holdBack = event => held && event.stopImmediatePropagation();
  addEventListener("capd-steady", event => held = event.detail);
  addEventListener("resize", holdBack);

  // Scrolling would close an open menu.
  let isMuted = false;
  addEventListener("capd-mute-scroll", event => isMuted = event.detail);
  for (const type of ["scroll", "scrollend"]) {
    addEventListener(type, event => isMuted && event.target === document && event.stopImmediatePropagation(), true);
  }

  if (!navigator.maxTouchPoints) return;
  globalThis.matchMedia = new Proxy(matchMedia, {
    apply(...call) {
      const list = Reflect.apply(...call);
      if (/pointer|hover/.test(list.media)) list.addEventListener("change", holdBack);
      return list;
    },
  });
};

// A page that has no way to learn that it is scrolled need not be scrolled through.
const noteListeners = () => {
  const { apply } = Reflect, { CustomEvent, WeakSet } = self, dispatch = dispatchEvent.bind(self);
  const wheeled = new WeakSet();
  let hearsScroll = false;

  // Answers for the element at which the question is dispatched.
  addEventListener("capd-hears?", event => {
    const path = /** @type {HTMLElement[]} */ (event.composedPath());
    const wheel = path.some(target => wheeled.has(target) || !!target.onwheel);
    const scroll = hearsScroll || path.some(target => !!(target.onscroll || target.onscrollend));
    dispatch(new CustomEvent("capd-hears", { detail: { scroll, wheel } }));
  }, true);

  /** @param {any} owner @param {string} name @param {(receiver: any, all: any[]) => unknown} note */
  const observe = (owner, name, note) => {
    owner[name] = new Proxy(owner[name], {
      apply(original, receiver, all) {
        const result = apply(original, receiver, all);
        note(receiver ?? self, all);
        return result;
      },
    });
  };
  observe(IntersectionObserver.prototype, "observe", () => hearsScroll = true);
  observe(EventTarget.prototype, "addEventListener", (target, [type]) => {
    if (type === "wheel" || type === "mousewheel") wheeled.add(target);
    hearsScroll ||= type === "scroll" || type === "scrollend" || type === "contentvisibilityautostatechange";
  });
};

const install = () => {
  holdBackEvents();
  noteListeners();
};

module.exports = { install };
