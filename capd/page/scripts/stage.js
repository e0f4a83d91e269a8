// Arranges a frame for a picture of `subject` (an element, or the <iframe> around one), and undoes it.
subject => {
  const undos = [];
  const frame = () => new Promise(resolve => {
    requestAnimationFrame(() => setTimeout(resolve));  // observers are told after the frame
    setTimeout(resolve, 200);
  });
  const parentOf = node => node.assignedSlot ?? node.parentElement ?? node.getRootNode().host;
  const ancestors = node => parentOf(node) ? [parentOf(node), ...ancestors(parentOf(node))] : [];
  const everything = root => [...root.querySelectorAll("*")]
    .flatMap(element => element.shadowRoot ? [element, ...everything(element.shadowRoot)] : element);
  // An animation overrides a style without touching the document or starting a transition.
  const pin = (element, style) => {
    const animation = element.animate([style, style], { duration: 1, fill: "both" });
    animation.pause();
    undos.push(() => animation.cancel());
  };
  const jump = (top, left = scrollX) => scrollTo({ top, left, behavior: "instant" });

  for (const scroller of [subject, ...ancestors(subject)]) {
    const { scrollLeft: left, scrollTop: top } = scroller;
    undos.push(() => scroller.scrollTo({ left, top, behavior: "instant" }));
  }

  // Gives an element another class and style for a while. A strict policy allows `cssText`, but no attribute.
  const dressOf = element => [element.getAttribute("class"), element.hasAttribute("style") ? element.style.cssText : null];
  const wear = (element, [names, style]) => {
    if (names === null) element.removeAttribute("class");
    else element.setAttribute("class", names);
    element.style.cssText = style ?? "";
    if (style === null && element.getAttribute("style") === "") element.removeAttribute("style");
  };
  const dress = (element, other) => {
    const own = dressOf(element);
    if (String(own) === String(other)) return;
    wear(element, other);
    undos.push(() => wear(element, own));
  };

  const renderSkippedContent = () => {
    for (const element of everything(document)) {
      if (getComputedStyle(element).contentVisibility !== "auto") continue;
      const [names, style] = dressOf(element);
      dress(element, [names, `${style ?? ""} content-visibility: visible !important; contain: content !important`]);
    }
  };

  const overlap = (a, b) => {
    const left = Math.max(a.left, b.left), top = Math.max(a.top, b.top);
    return new DOMRect(left, top, Math.max(0, Math.min(a.right, b.right) - left), Math.max(0, Math.min(a.bottom, b.bottom) - top));
  };

  const floats = element => /fixed|sticky/.test(getComputedStyle(element).position);
  const hideWhatFloatsOver = (target, area) => {
    const family = new Set([target, ...ancestors(target), ...everything(target)]);
    for (const element of everything(document)) {
      if (family.has(element) || !floats(element) || getComputedStyle(element).zIndex < 0) continue;
      const shared = overlap(area, element.getBoundingClientRect());
      if (!shared.width || !shared.height) continue;
      const stack = document.elementsFromPoint(shared.x + shared.width / 2, shared.y + shared.height / 2);
      const isBehind = stack.includes(target) && stack.indexOf(element) > stack.indexOf(target);
      if (!isBehind) pin(element, { opacity: 0, clipPath: "inset(50%)" });  // either may be `!important`
    }
  };
  const foreignFrames = () => everything(document).filter(element => element.localName === "iframe"
    && !element.contentDocument && element.checkVisibility() && ![element, ...ancestors(element)].some(floats));

  // The part of `area` that an element's scrolling or clipping ancestors let through.
  const letThrough = (element, area) => {
    let position = getComputedStyle(element).position;
    for (const ancestor of ancestors(element)) {
      const style = getComputedStyle(ancestor);
      const holdsFixed = style.transform !== "none" || /paint|content|strict/.test(style.contain);
      const escapes = !holdsFixed && (position === "fixed" || (position === "absolute" && style.position === "static"));
      if (escapes) continue;
      position = style.position;
      const isViewport = ancestor === document.documentElement
        || (ancestor === document.body && getComputedStyle(document.documentElement).overflow === "visible");
      if (style.overflow === "visible" || isViewport || /^(inline|contents)$/.test(style.display)) continue;
      const inside = paddingBox(ancestor);
      if (style.overflowX === "visible") Object.assign(inside, { x: area.x, width: area.width });
      if (style.overflowY === "visible") Object.assign(inside, { y: area.y, height: area.height });
      area = overlap(area, inside);
    }
    return area;
  };

  const scaleOf = element => element.getBoundingClientRect().width / element.offsetWidth || 1;
  const paddingBox = element => {
    const { x, y } = element.getBoundingClientRect(), scale = scaleOf(element);
    return new DOMRect(
      x + element.clientLeft * scale, y + element.clientTop * scale, element.clientWidth * scale, element.clientHeight * scale);
  };

  return {
    frame, jump, pin, floats, dress, dressOf, undos, renderSkippedContent,

    // The middle of the screen is where it is least likely to be covered.
    async bringIntoView() {
      renderSkippedContent();
      const box = subject.getBoundingClientRect();
      const shown = overlap(letThrough(subject, box), new DOMRect(0, 0, innerWidth, innerHeight));
      const block = box.height > innerHeight ? "start" : shown.height < box.height - 1 ? "center" : "nearest";
      subject.scrollIntoView({ block, inline: "nearest", behavior: "instant" });
      await frame();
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

    undo() {
      while (undos.length) undos.pop()();
    },
  };
}
