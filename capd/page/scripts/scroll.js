// Plans a scroll: inside `element` to `to`, or with no `to`, around it until `element` is in the middle.
(element, to) => {
  const page = document.scrollingElement ?? document.documentElement;
  const nearestScroller = node => ancestry(node).find(scrolls) ?? page;
  const scroller = to !== null ? element
    : page.scrollHeight > page.clientHeight ? page : nearestScroller(parentOf(element));
  const end = scroller.scrollHeight - scroller.clientHeight;
  const box = element.getBoundingClientRect();
  const scrollerTop = scroller === page ? 0 : scroller.getBoundingClientRect().top;
  const middle = scroller.scrollTop + box.top - scrollerTop + (box.height - scroller.clientHeight) / 2;
  const goal = Math.max(0, Math.min(end, { top: 0, bottom: end }[to] ?? to ?? middle));
  const rest = async () => {
    for (let still = 0, last; still < 3; await frame()) {
      const now = `${scroller.scrollTop} ${element.getBoundingClientRect().top}`;
      still = now === last ? still + 1 : 0;
      last = now;
    }
  };

  return {
    // Where to turn the wheel so that it moves this scroller and no other.
    wheel() {
      if (window !== top || goal === scroller.scrollTop) return null;
      if (scroller !== page) scroller.scrollIntoView({ block: "nearest", behavior: "instant" });
      const area = scroller === page ? new DOMRect(0, 0, innerWidth, innerHeight) : scroller.getBoundingClientRect();
      for (const x of [area.left + area.width / 2, area.left + 2, area.right - 2]) {
        const y = area.top + area.height / 2, hit = elementAt(x, y);
        if (hit && hit.localName !== "iframe" && nearestScroller(hit) === scroller) {
          return { x, y, distance: goal - scroller.scrollTop };
        }
      }
      return null;
    },
    async arrive(smooth) {
      const behavior = smooth ? "smooth" : "instant", comeToRest = () => pause(2000, end => rest().then(end));
      await comeToRest();
      if (to === null) element.scrollIntoView({ block: "center", inline: "nearest", behavior });
      else scroller.scrollTo({ top: goal, behavior });
      await (smooth ? comeToRest() : frame());
      return { x: scroller.scrollLeft, y: scroller.scrollTop };
    },
  };
}
