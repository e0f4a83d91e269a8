// A frame's stage: the means to change its look for a picture, and to take every change back.
// It lives in capd's world from the first script that needs it until `undo`.
() => {
  const undos = [];
  const jump = (top, left = scrollX) => scrollTo({ top, left, behavior: "instant" });

  // Through the prototype, because a form's fields hide its properties of the same name.
  const parentOf = node =>
    node.assignedSlot ?? Reflect.get(Node.prototype, "parentElement", node) ?? node.getRootNode().host;
  const shadowOf = element => element.shadowRoot ?? globalThis.capdClosedRoots?.get(element);
  const childrenOf = element => {
    const slotted = element.localName === "slot" ? element.assignedElements() : [];
    if (slotted.length) return slotted;
    return [...shadowOf(element)?.children ?? Reflect.get(Element.prototype, "children", element)];
  };
  const ancestors = node => {
    const found = [];
    while (node = parentOf(node)) found.push(node);
    return found;
  };
  const everything = (root, found = []) => {
    if (shadowOf(root)) everything(shadowOf(root), found);
    const elements = root.querySelectorAll("*");
    for (let index = 0; index < elements.length; index++) {
      found.push(elements[index]);
      if (shadowOf(elements[index])) everything(shadowOf(elements[index]), found);
    }
    return found;
  };
  const roots = () => [document, ...everything(document).map(shadowOf).filter(Boolean)];
  const elementAt = (x, y) => {
    let element = document.elementFromPoint(x, y);
    for (let inner; element && (inner = shadowOf(element)?.elementFromPoint(x, y)) && inner !== element;) {
      element = inner;
    }
    return element;
  };

  // An animation overrides a style without touching the document or starting a transition.
  const pin = (element, style, pseudoElement = null) => {
    const animation = element.animate([style, style], { duration: 1, fill: "both", pseudoElement });
    animation.pause();
    undos.push(() => animation.cancel());
  };
  const finishTransitions = element =>
    element.getAnimations().forEach(animation => animation instanceof CSSTransition && animation.finish());
  const write = (element, name, value) => {
    if (value === null) return element.hasAttribute(name) && element.removeAttribute(name);
    if (name === "style") element.style.cssText = value;  // all that a strict policy allows
    if (element.getAttribute(name) !== value) element.setAttribute(name, value);
  };
  // Gives an attribute another value, unless the page gives it one of its own meanwhile.
  const lend = (element, name, value) => {
    const own = element.getAttribute(name);
    write(element, name, value);
    undos.push(() => element.getAttribute(name) === value && write(element, name, own));
  };
  // For what an animation cannot override. What the page itself writes in the attribute meanwhile stays.
  const restyle = (element, name, value) => {
    const { style } = element, attribute = element.getAttribute("style");
    const own = [name, style.getPropertyValue(name), style.getPropertyPriority(name)];
    style.setProperty(name, value, "important");
    const written = style.cssText;
    finishTransitions(element);
    undos.push(() => {
      if (style.cssText === written) write(element, "style", attribute);
      else style.setProperty(...own);
      finishTransitions(element);
    });
  };
  // Pins a style, even against the page's `!important`. Values must be written as they compute.
  const force = (element, style) => {
    pin(element, style);
    for (const [property, value] of Object.entries(style)) {
      const name = property.replace(/[A-Z]/g, letter => `-${letter.toLowerCase()}`);
      if (String(element.computedStyleMap().get(name)) !== value) restyle(element, name, value);
    }
  };
  // No content security policy blocks an adopted sheet. In a layer, its `!important` beats the page's.
  const adopt = (css, where) => {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(`@layer { ${css} }`);
    for (const root of where) root.adoptedStyleSheets.push(sheet);
    undos.push(() => where.forEach(root =>
      root.adoptedStyleSheets = root.adoptedStyleSheets.filter(other => other !== sheet)));
  };
  const keepScroll = scroller => {
    const { scrollLeft: left = scrollX, scrollTop: top = scrollY } = scroller === window ? {} : scroller;
    undos.push(() => scroller.scrollTo({ left, top, behavior: "instant" }));
  };

  const overlap = (a, b) => {
    const left = Math.max(a.left, b.left), top = Math.max(a.top, b.top);
    const right = Math.min(a.right, b.right), bottom = Math.min(a.bottom, b.bottom);
    return new DOMRect(left, top, Math.max(0, right - left), Math.max(0, bottom - top));
  };
  const screen = () => new DOMRect(0, 0, innerWidth, innerHeight);
  const scaleOf = element => element.getBoundingClientRect().width / element.offsetWidth || 1;
  const paddingBox = element => {
    const { x, y, height } = element.getBoundingClientRect();
    const across = scaleOf(element), down = height / element.offsetHeight || 1;
    const { clientLeft, clientTop, clientWidth, clientHeight } = element;
    return new DOMRect(x + clientLeft * across, y + clientTop * down, clientWidth * across, clientHeight * down);
  };
  const isViewport = element => element === document.documentElement
    || (element === document.body && getComputedStyle(document.documentElement).overflow === "visible");
  const scrolls = element => element.scrollHeight > element.clientHeight + 1 && !isViewport(element)
    && /auto|scroll/.test(getComputedStyle(element).overflowY);
  const floats = (element, pseudo) => /fixed|sticky/.test(getComputedStyle(element, pseudo).position);
  const holdsFixed = style => /paint|layout|content|strict/.test(style.contain) || /transform/.test(style.willChange)
    || [style.transform, style.translate, style.scale, style.rotate, style.filter].some(value => value !== "none");
  // The part of `area` that an element's own `overflow` leaves to its content.
  const inside = (element, style, area) => {
    const contained = /paint|content|strict/.test(style.contain);
    if (style.overflow === "visible" && !contained) return area;
    if (isViewport(element) || /^(contents|table-row)/.test(style.display)) return area;
    if (style.display === "inline" && element.localName !== "svg") return area;
    const box = element instanceof SVGElement ? element.getBoundingClientRect() : paddingBox(element);
    if (style.overflowX === "visible" && !contained) Object.assign(box, { x: area.x, width: area.width });
    if (style.overflowY === "visible" && !contained) Object.assign(box, { y: area.y, height: area.height });
    return overlap(area, box);
  };
  // The part of `area` that an element's scrolling or clipping ancestors let through.
  const letThrough = (element, area) => {
    let { position } = getComputedStyle(element), child = element;
    for (const ancestor of ancestors(element)) {
      if (child.matches(":modal, :popover-open")) break;  // the top layer is outside them all
      child = ancestor;
      const style = getComputedStyle(ancestor);
      const escapes = position === "fixed" || (position === "absolute" && style.position === "static");
      if (escapes && !holdsFixed(style)) continue;
      position = style.position;
      area = inside(ancestor, style, area);
    }
    return area;
  };

  return {
    undos, jump, keepScroll, pin, lend, restyle, force, adopt,
    parentOf, shadowOf, childrenOf, ancestors, everything, roots, elementAt,
    overlap, screen, scaleOf, paddingBox, isViewport, scrolls, floats, holdsFixed, inside, letThrough,
    owners: new Map(),  // a child frame's id -> its <iframe>

    // Where an <iframe> shows its document, at what scale, and the part of that which is not clipped.
    windowOf(owner) {
      const { x, y, width, height } = paddingBox(owner), style = getComputedStyle(owner), scale = scaleOf(owner);
      const [top, right, bottom, left] =
        ["Top", "Right", "Bottom", "Left"].map(side => parseFloat(style[`padding${side}`]) * scale);
      const box = new DOMRect(x + left, y + top, width - left - right, height - top - bottom);
      const shown = owner.checkVisibility({ visibilityProperty: true, opacityProperty: true });
      return { x: box.x, y: box.y, scale, shown: (shown ? letThrough(owner, box) : new DOMRect()).toJSON() };
    },

    async undo() {
      if (globalThis.capdStage === this) delete globalThis.capdStage;
      const late = [];
      while (undos.length) late.push(undos.pop()());
      await Promise.all(late.filter(result => result instanceof Promise));
    },
  };
}
