// Lists the elements and runs of text that are drawn in a region of the viewport, in document order.
// Uses controls.js, geometry.js, stacking.js.
(stage, region) => {
  region = DOMRect.fromRect(region);
  const PLAIN = /^(div|span|b|i|u|small|font|center)$/;  // Chrome calls these "generic", unless they say more
  const SAYS_MORE = "[role], [aria-label], [aria-labelledby], [title], [tabindex], [contenteditable]";
  const OPAQUE = /^(textarea|iframe|canvas|video|audio|object)$/;  // their children are not what they show
  const isEmpty = box => !(box.width > 0 && box.height > 0);
  const touches = box => box.right > region.left && box.left < region.right && box.bottom > region.top && box.top < region.bottom;

  // Styles cost ten times what a rectangle does, so only what reaches into the region is walked.
  const nearRegion = () => {
    const near = new Set();
    for (const element of everything(document)) {
      if (!touches(element.getBoundingClientRect())) continue;
      for (let each = element; each && !near.has(each); each = parentOf(each)) near.add(each);
    }
    return near;
  };
  const ownClip = (style, box, area) => {
    if (/^(inset\((50|100)%|circle\(0)/.test(style.clipPath)) return new DOMRect();
    if (style.clip === "auto" || !/absolute|fixed/.test(style.position)) return area;
    const [top, right, bottom, left] = style.clip.slice(5).split(/,? /)
      .map((edge, side) => edge.startsWith("auto") ? [0, box.width, box.height, 0][side] : parseFloat(edge));
    return overlap(area, new DOMRect(box.x + left, box.y + top, Math.max(0, right - left), Math.max(0, bottom - top)));
  };
  const isInteractive = (element, style, outer) => !element.matches(":disabled, [aria-disabled=true]")
    && (element.matches(`${CONTROLS}, [onclick], [tabindex]:not([tabindex^='-']), :is(audio, video)[controls]`)
      || (style.cursor === "pointer" && outer.style?.cursor !== "pointer"));
  const isSecret = (element, style) => style.webkitTextSecurity !== "none"
    || element.matches("input:is([type=password], [autocomplete$=password], [name*=password i])");
  const valueOf = (element, style) => {
    if (element.localName === "select") return element.size > 1 || element.multiple ? "" : element.selectedOptions[0]?.label;
    const showsValue = element.matches("textarea, input:not([type=checkbox], [type=radio], [type=file], [type=image])");
    return showsValue && !isSecret(element, style) ? element.value : "";
  };
  const hrefOf = element => {
    const url = element.matches(":any-link") && URL.parse(element.href.baseVal ?? element.href, element.baseURI);
    return url ? Object.assign(url, { username: "", password: "" }).href : "";
  };
  const CASES = { uppercase: text => text.toUpperCase(), lowercase: text => text.toLowerCase() };

  const survey = () => {
    const near = nearRegion(), stack = makeStack(region), range = new Range(), items = [];
    const visitText = (node, outer) => {
      if (outer.style.visibility !== "visible" || outer.style.webkitTextSecurity !== "none" || !node.data.trim()) return;
      range.selectNode(node);
      const box = overlap(range.getBoundingClientRect(), outer.clips.flow);
      if (box.width <= 1 || box.height <= 1) return;
      const words = outer.style.whiteSpaceCollapse === "collapse" ? tidy(node.data) : node.data.trim();
      const text = CASES[outer.style.textTransform]?.(words) ?? words;
      items.push({ node, box, text, parent: outer.item, place: stack.placeText(outer.place), index: items.length });
    };
    const visit = (element, outer) => {
      const style = getComputedStyle(element), hasBox = style.display !== "contents";
      if (stage.masked?.has(element) || (hasBox && (!near.has(element) || style.opacity === "0"))) return;
      const isOnTop = style.overlay === "auto", whole = element.getBoundingClientRect();
      const given = isOnTop ? region : outer.clips[hasBox && /absolute|fixed/.test(style.position) ? style.position : "flow"];
      const area = hasBox ? ownClip(style, whole, given) : given, holdsAll = hasBox && holdsFixed(style);
      const grid = gridOf(element, style, outer.grid);
      const box = overlap(snapped(whole, grid), area), flow = inside(element, style, area);
      const isCut = area !== given || holdsAll;
      const inner = {
        style, grid, item: outer.item, place: stack.enter(element, style, outer.place, outer.style),
        clips: {
          flow,
          absolute: isCut || style.position !== "static" ? flow : outer.clips.absolute,
          fixed: isCut ? flow : isOnTop ? region : outer.clips.fixed,
        },
      };
      if (!isEmpty(box) && box.width + box.height > 2 && style.visibility === "visible") {
        const isFilled = fills(element, style);
        if (isFilled) stack.addCover(box, inner.place);
        const interactive = isInteractive(element, style, outer), saysMore = element.matches(SAYS_MORE);
        const isPlain = !saysMore && (PLAIN.test(element.localName) || element.localName.includes("-") && !shadowOf(element));
        const isDrawing = element.ownerSVGElement && !saysMore && !/^(a|image)$/.test(element.localName);
        const matters = interactive || (!isDrawing && (!isPlain || isFilled || style.borderStyle !== "none"));
        if (matters && element !== document.body && element !== document.documentElement) {
          inner.item = { node: element, box, interactive, isPlain, parent: outer.item, place: inner.place, index: items.length };
          items.push(Object.assign(inner.item, { text: valueOf(element, style) }));
        }
      }
      if (!OPAQUE.test(element.localName) && style.contentVisibility !== "hidden") {
        for (const child of childrenOf(element)) {
          if (child.nodeType === Node.TEXT_NODE) visitText(child, inner);
          else if (child.nodeType === Node.ELEMENT_NODE) visit(child, inner);
        }
      }
      stack.leave(inner.place);
    };
    const clips = { flow: region, absolute: region, fixed: region };
    visit(document.documentElement, { clips, grid: pageGrid(), place: stack.ground });
    return { items, stack };
  };

  // A name may be made of an element's content, or of another element's. None may be made of what is masked.
  const tainted = new Set(), hidden = [...stage.masked ?? []].flatMap(element => [element, ...everything(element)]);
  const taint = element => ancestry(element).forEach(each => tainted.add(each));
  hidden.forEach(taint);
  const sourcesOf = element => [...element.ariaLabelledByElements ?? [], ...element.labels ?? [],
    ...tidy(element.getAttribute("aria-owns")).split(" ").map(id => element.getRootNode().getElementById(id))];
  const borrowers = new Set(hidden.length ? everything(document).filter(each => sourcesOf(each).some(s => tainted.has(s))) : []);
  borrowers.forEach(taint);
  const mayBeNamed = element => !tainted.has(element) || (element.hasAttribute("aria-label") && !borrowers.has(element));

  const { items, stack } = survey();
  const middleOf = ({ node, box }) => {
    // The middle of a link that wraps may be on none of its lines.
    const lines = node.getClientRects?.() ?? [], line = lines.length > 1 ? overlap(lines[0], box) : box;
    const { x, y, width, height } = isEmpty(line) ? box : line;
    return [x + width / 2, y + height / 2];
  };
  const middles = items.map(middleOf), frameIds = new Map([...stage.owners].map(([id, owner]) => [owner, id]));
  const isAsked = ({ node, isPlain }) => node.nodeType === Node.ELEMENT_NODE && !isPlain;

  return {
    count: () => items.length,

    hasMoved() {
      const now = survey().items, differ = (a, b) => ["x", "y", "width", "height"].some(side => Math.abs(a[side] - b[side]) > 0.25);
      return now.length !== items.length || now.some(({ box }, index) => differ(box, items[index].box));
    },

    // In the order of the fields of `_Item` in inventory.py.
    rows: (from, to) => items.slice(from, to).map(item => {
      const { node, box, parent, place, index } = item, isElement = node.nodeType === Node.ELEMENT_NODE;
      const isNamed = !isElement || mayBeNamed(node);
      return [
        [box.x, box.y, box.width, box.height], isElement ? node.localName : "#text", parent?.index ?? null,
        !!item.interactive, stack.isCovered(place, ...middles[index]), isAsked(item), isNamed,
        (item.text ?? "").toWellFormed(), isElement && isNamed ? hrefOf(node) : "", frameIds.get(node) ?? null,
      ];
    }),

    // The elements whose role and name Chrome must be asked for.
    asked: (from, to) => items.slice(from, to).filter(isAsked).map(item => item.node),

    // Which points of a child frame this document covers.
    coversFrame(frameId, points) {
      const owner = items.find(item => item.node === stage.owners.get(frameId));
      return points.map(([x, y]) => !!owner && stack.isCovered(owner.place, x, y));
    },
  };
}
