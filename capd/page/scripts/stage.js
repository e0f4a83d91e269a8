// Arranges a frame for a picture of `subject` (an element, or the <iframe> around one), and undoes it.
subject => {
  const undos = [];
  const jump = (top, left = scrollX) => scrollTo({ top, left, behavior: "instant" });

  // Through the prototype, because a form's fields hide its properties of the same name.
  const parentOf = node =>
    node.assignedSlot ?? Reflect.get(Node.prototype, "parentElement", node) ?? node.getRootNode().host;
  const ancestors = node => parentOf(node) ? [parentOf(node), ...ancestors(parentOf(node))] : [];
  const everything = root => [...root.querySelectorAll("*")]
    .flatMap(element => element.shadowRoot ? [element, ...everything(element.shadowRoot)] : element);
  const withFrames = root => everything(root)
    .flatMap(element => element.contentDocument ? [element, ...withFrames(element.contentDocument)] : element);

  // An animation overrides a style without touching the document or starting a transition.
  const pin = (element, style, pseudoElement = null) => {
    const animation = element.animate([style, style], { duration: 1, fill: "both", pseudoElement });
    animation.pause();
    undos.push(() => animation.cancel());
  };
  // Gives an attribute another value for a while. A strict policy allows a style only as `cssText`.
  const write = (element, name, value) => {
    if (name === "style") element.style.cssText = value ?? "";
    if (value === null) element.hasAttribute(name) && element.removeAttribute(name);
    else if (name !== "style") element.setAttribute(name, value);
  };
  const lend = (element, name, value) => {
    const own = element.getAttribute(name);
    write(element, name, value);
    undos.push(() => write(element, name, own));
  };
  const restyle = (element, css) =>
    lend(element, "style", `${element.style.cssText} ${css.replaceAll(";", " !important;")}`);

  for (const scroller of [subject, ...ancestors(subject)]) {
    const { scrollLeft: left, scrollTop: top } = scroller;
    undos.push(() => scroller.scrollTo({ left, top, behavior: "instant" }));
  }
  const steady = detail => dispatchEvent(new CustomEvent("capd-steady", { detail }));
  steady(true);

  const renderSkippedContent = () => {
    for (const element of withFrames(document)) {
      if (getComputedStyle(element).contentVisibility === "auto") {
        restyle(element, "content-visibility: visible; contain: content;");
      }
    }
  };

  const overlap = (a, b) => {
    const left = Math.max(a.left, b.left), top = Math.max(a.top, b.top);
    const right = Math.min(a.right, b.right), bottom = Math.min(a.bottom, b.bottom);
    return new DOMRect(left, top, Math.max(0, right - left), Math.max(0, bottom - top));
  };
  const scaleOf = element => element.getBoundingClientRect().width / element.offsetWidth || 1;
  const paddingBox = element => {
    const { x, y } = element.getBoundingClientRect(), scale = scaleOf(element);
    const { clientLeft, clientTop, clientWidth, clientHeight } = element;
    return new DOMRect(x + clientLeft * scale, y + clientTop * scale, clientWidth * scale, clientHeight * scale);
  };
  const isViewport = element => element === document.documentElement
    || (element === document.body && getComputedStyle(document.documentElement).overflow === "visible");
  const scrolls = element => element.scrollHeight > element.clientHeight + 1 && !isViewport(element)
    && /auto|scroll/.test(getComputedStyle(element).overflowY);

  const floats = (element, pseudo) => /fixed|sticky/.test(getComputedStyle(element, pseudo).position);
  const GONE = { opacity: 0, clipPath: "inset(50%)" };  // both, since either may be `!important`
  const hideWhatFloatsOver = (target, area) => {
    const above = ancestors(target), family = new Set([target, ...above, ...everything(target)]);
    const scroller = above.find(scrolls);
    const inFront = (element, pseudo) => !(getComputedStyle(element, pseudo).zIndex < 0);
    for (const element of everything(document)) {
      if (family.has(element) || !inFront(element)) continue;
      // What is placed over a scrolling container floats as much as what is fixed.
      const overlies = scroller && getComputedStyle(element).position === "absolute" && !scroller.contains(element);
      if (!overlies && !floats(element)) continue;
      const shared = overlap(area, element.getBoundingClientRect());
      const stack = document.elementsFromPoint(shared.x + shared.width / 2, shared.y + shared.height / 2);
      if (!(stack.includes(target) && stack.indexOf(element) > stack.indexOf(target))) pin(element, GONE);
      if (element.matches(":modal")) pin(element, GONE, "::backdrop");
    }
    for (const element of above) {
      for (const pseudo of ["::before", "::after"]) {
        if (floats(element, pseudo) && inFront(element, pseudo)) pin(element, GONE, pseudo);
      }
    }
  };

  const isForeign = element => /^(iframe|object|embed)$/.test(element.localName)
    && (!element.contentDocument || everything(element.contentDocument).some(isForeign));
  const foreignFrames = () => everything(document)
    .filter(element => isForeign(element) && element.checkVisibility())
    .filter(element => ![element, ...ancestors(element)].some(each => floats(each)));

  // The part of `area` that an element's scrolling or clipping ancestors let through.
  const letThrough = (element, area) => {
    let { position } = getComputedStyle(element), child = element;
    for (const ancestor of ancestors(element)) {
      if (child.matches(":modal, :popover-open")) break;  // the top layer is outside them all
      child = ancestor;
      const style = getComputedStyle(ancestor);
      const holdsFixed = style.transform !== "none" || /paint|content|strict/.test(style.contain);
      if (!holdsFixed && (position === "fixed" || (position === "absolute" && style.position === "static"))) continue;
      position = style.position;
      if (style.overflow === "visible" || isViewport(ancestor) || /^(inline|contents)$/.test(style.display)) continue;
      const inside = paddingBox(ancestor);
      if (style.overflowX === "visible") Object.assign(inside, { x: area.x, width: area.width });
      if (style.overflowY === "visible") Object.assign(inside, { y: area.y, height: area.height });
      area = overlap(area, inside);
    }
    return area;
  };

  return {
    undos, jump, everything, pin, lend, floats, renderSkippedContent,

    // Has the viewport scroll in place of the body. Returns whether the page still scrolls within an element.
    unroll() {
      const { body, documentElement: root } = document;
      if (body && scrolls(body)) {
        const { scrollTop: top } = body;
        undos.push(() => body.scrollTo({ top, behavior: "instant" }));
        restyle(root, "overflow: hidden auto;");
        restyle(body, "overflow: visible; overflow-x: clip;");
      }
      return (document.scrollingElement ?? root).scrollHeight <= innerHeight + 1 && everything(document)
        .some(element => element.clientWidth * element.clientHeight > innerWidth * innerHeight / 2 && scrolls(element));
    },

    // To the middle of the screen, where it is least likely to be covered. Returns whether it had to move.
    async bringIntoView() {
      renderSkippedContent();
      const box = subject.getBoundingClientRect();
      const shown = overlap(letThrough(subject, box), new DOMRect(0, 0, innerWidth, innerHeight));
      const block = box.height > innerHeight ? "start" : shown.height < box.height - 1 ? "center" : "nearest";
      subject.scrollIntoView({ block, inline: "nearest", behavior: "instant" });
      const { x, y } = subject.getBoundingClientRect();
      await frame();
      return x !== box.x || y !== box.y;
    },

    // Gives what is still appearing `ms` to finish.
    async settle(ms) {
      const appearing = document.getAnimations().filter(animation => animation.playState === "running"
        && animation.timeline === document.timeline && animation.effect.getComputedTiming().endTime <= 3000);
      await Promise.race([Promise.allSettled(appearing.map(animation => animation.finished)), pause(ms)]);
    },

    // The subject's visible rectangle in this frame's viewport. For an <iframe>, that of `inner` within it.
    expose(inner) {
      let whole = subject.getBoundingClientRect(), area = whole;
      if (inner) {
        const inside = paddingBox(subject), scale = scaleOf(subject), style = getComputedStyle(subject);
        const x = inside.x + (parseFloat(style.paddingLeft) + inner.x) * scale;
        const y = inside.y + (parseFloat(style.paddingTop) + inner.y) * scale;
        whole = new DOMRect(x, y, inner.width * scale, inner.height * scale);
        area = overlap(whole, inside);
      }
      area = letThrough(subject, area);
      hideWhatFloatsOver(subject, area);
      const cut = inner?.cut || whole.width - area.width >= 1 || whole.height - area.height >= 1;
      return { x: area.x, y: area.y, width: area.width, height: area.height, cut };
    },

    foreignFrames: () => foreignFrames().map(frame => letThrough(frame, frame.getBoundingClientRect()).toJSON()),

    uncoverFrames(dx, dy) {
      jump(scrollY + dy, scrollX + dx);
      for (const frame of foreignFrames()) hideWhatFloatsOver(frame, frame.getBoundingClientRect());
    },

    async undo() {
      while (undos.length) undos.pop()();
      await frame();
      steady(false);
    },
  };
}
