// Readies the screen to be photographed during a tour, and says in the end where each photograph belongs.
const {
  floats, isEmpty, isFixed, isLifted, overlap, shareOf, sticksOnlySideways, viewport, zIndexOf,
} = require("../dom/geometry.js");
const { boxOf, matches } = require("../dom/native.js");
const { ancestors, ancestry, childElements, everything, holds, ownText, parentOf } = require("../dom/tree.js");
const { hasBox, isPainted, letThrough } = require("../dom/visibility.js");
const { courseOf, inkOf, isForeign } = require("./course.js");
const { makeEdits } = require("./edits.js");
const { GONE } = require("./exposure.js");
const { hasLostPanel } = require("./panel.js");
const { findPopups } = require("./popups.js");
const { followTrails } = require("./trails.js");
const { SMALLEST_STAGE } = require("./tour.js");

/**
 * `arrange` readies the screen. `placed` says, once the page is as in the picture, how far the photograph must be
 * moved, and which boxes of the picture it is for. It has no place if its `subject` has gone.
 * @typedef {{ role: Role, box: DOMRect, subject?(): Element | null, arrange(edits: Edits): void,
 *   placed(): { shift: Point, boxes?: DOMRect[], role?: Role } }} Photograph
 * @typedef {"screen" | "panel" | "first" | "opening" | "stage" | "popup"} Role As in layers.py.
 */

const SHADOW_PX = 12;

/** @param {Element} element */
const sticksToTop = element => {
  const { position, bottom } = getComputedStyle(element);
  return position === "sticky" && bottom === "auto";
};

// As a backdrop is.
/** @param {Element} element @param {Course} course */
const isBehind = (element, { floaterOf }) => {
  const { x, y, width, height } = overlap(boxOf(element), viewport());
  const stack = document.elementsFromPoint(x + width / 2, y + height / 2);
  return zIndexOf(element) < 0 || (shareOf(element) > 0.9 && stack.includes(element) && !floaterOf(stack[0]));
};

// What does not move with the content: fixed and sticky things, and whatever is placed over a panel.
/** @param {Course} course */
const floatersOf = ({ panel, floaterOf }) => everything(document).filter(element => {
  const { position } = getComputedStyle(element);
  if (position === "fixed" || position === "sticky") return floaterOf(element) === element;
  return position === "absolute" && !!panel && !holds(panel, element) && !holds(element, panel) && !floaterOf(element);
});

/** @param {Element} element @returns {() => Point} */
const movementOf = element => {
  const { x, y } = boxOf(element);
  return () => [boxOf(element).x - x, boxOf(element).y - y];
};

// How far the content on the screen will have moved. That is not only by the scrolling: a header may have shrunk.
/** @param {Tour} tour @returns {() => Point} */
const movementOfScreen = tour => {
  const { course, reacting } = tour;
  const [x, y] = course.origin(), area = course.view();
  const near = new DOMRect(area.x, area.y - area.height / 2, area.width, 2 * area.height);
  /** @param {Element} element */
  const isSteady = element => !course.floaterOf(element)
    && !ancestry(element).some(each => reacting.has(each) && boxOf(each).height < 3 * area.height);
  const anchors = course.everything().filter(each => course.onScreen(each, near) && boxOf(each).height < area.height)
    .filter((_, index, all) => index % Math.ceil(all.length / 30) === 0).filter(isSteady)
    .map(element => ({ element, movement: movementOf(element) }));
  return () => {
    const across = tour.course.origin()[0] - x, down = tour.course.origin()[1] - y;
    const moves = anchors.filter(({ element }) => boxOf(element).height)
      .map(({ movement }) => Math.round(movement()[1]));
    const agreed = Map.groupBy(moves, move => move).values().find(same => same.length > anchors.length / 2);
    return [across, agreed && Math.abs(agreed[0] - down) < area.height ? agreed[0] : down];
  };
};

// The screen as it is, for those of the popups that will have closed.
/** @param {Element[]} popups @returns {Photograph} */
const beforeScrolling = popups => {
  const [x, y] = [scrollX, scrollY];
  const noted = popups.map(element => ({
    element,
    box: boxOf(element),
    holders: (isFixed(element) ? [] : ancestors(element)).map(holder => ({ holder, movement: movementOf(holder) })),
  }));
  const placed = () => {
    const closed = noted.filter(({ element }) => !isPainted(element));
    const [across, down] = closed[0]?.holders.find(({ holder }) => isPainted(holder))?.movement()
      ?? [x - scrollX, y - scrollY];
    const boxes = closed.map(({ box }) => new DOMRect(
      box.x + across - SHADOW_PX, box.y + down - SHADOW_PX, box.width + 2 * SHADOW_PX, box.height + 2 * SHADOW_PX));
    return { shift: /** @type {Point} */ ([across, down]), boxes };
  };
  return { role: "popup", box: viewport(), arrange() {}, placed };
};

// The first screen, for the furniture that the scrolling will have left in another state.
/** @param {NonNullable<Edits["furniture"]>} furniture @param {Course} course @returns {Photograph} */
const firstScreen = (furniture, course) => {
  const before = new Map(furniture.elements.map(element => [element, inkOf(element)]));
  const placed = () => {
    const newcomers = floatersOf(course).filter(each => !before.get(each)?.length).flatMap(inkOf);
    const boxes = furniture.changed().filter(each => !isBehind(each, course))
      .map(each => [...before.get(each) ?? [], ...inkOf(each)])
      .filter(own => own.every(box => newcomers.every(other => isEmpty(overlap(box, other)))));
    return { shift: /** @type {Point} */ ([0, 0]), boxes: boxes.flat() };
  };
  return { role: "first", box: viewport(), arrange() {}, placed };
};

// Whether a stage has shown more, in turn, than it ever did at one time.
/** @param {Stage} stage */
const isOverfull = ({ scenes }) => {
  const all = new Set(scenes.flatMap(({ parts }) => parts));
  return scenes.length > 0 && scenes.every(({ parts }) => parts.length < all.size);
};
// The first of its fullest scenes, but not one that is left over from the quick scrolling.
/** @param {Element} element @param {Stage} stage @param {Tour} tour */
const openingScene = (element, { scenes }, { firstTexts }) => {
  const most = Math.max(...scenes.map(({ parts }) => parts.length));
  const fullest = scenes.filter(({ parts }) => parts.length === most);
  return fullest.find(({ text }) => text === firstTexts.get(element) || text !== element.textContent) ?? fullest[0];
};
// What slides over a sticky element only while that is stuck.
/** @param {Element} element */
const passersOf = element => {
  const { position, marginBottom } = getComputedStyle(element), parent = parentOf(element);
  if (!parent || position !== "sticky" || parseFloat(marginBottom) < 0) return [];
  const siblings = childElements(parent), later = siblings.slice(siblings.indexOf(element) + 1);
  const styles = later.map(each => getComputedStyle(each));
  return styles.some(style => isLifted(style) || parseFloat(style.marginTop) < 0) ? [] : later;
};

/** @param {Edits} edits */
const beginWitness = edits => {
  /** @type {Photograph[]} */
  const photographs = [];
  /** @type {Set<Tour>} */
  const tours = new Set();
  const trails = followTrails();
  let arrangement = makeEdits();
  edits.undos.push(() => arrangement.undo());

  /** @param {Photograph[]} added */
  const plan = added => added.map(photograph => [photographs.push(photograph) - 1, photograph.box.toJSON()]);

  /** @param {Tour} tour @param {Element[]} floaters */
  const noteStages = ({ course, reacting, stages }, floaters) => {
    for (const element of floaters) {
      if (stages.has(element) || !floats(element) || shareOf(element, course.view()) < SMALLEST_STAGE) continue;
      const hasCanvas = [element, ...everything(element)].some(each => matches(each, "canvas"));
      if (hasCanvas || reacting.values().some(each => holds(element, each))) stages.set(element, { scenes: [] });
    }
  };
  /** @param {Tour} tour @param {Element[]} floaters @returns {Photograph} */
  const screen = (tour, floaters) => {
    const { course, stages } = tour, movement = movementOfScreen(tour);
    return {
      role: course.panel ? "panel" : "screen",
      box: course.view(),
      subject: () => tour.course.panel,
      arrange({ force, pin }) {
        for (const [element, stage] of stages) if (stage) pin(element, GONE);
        const frozenColumns = scrollX ? course.everything().filter(sticksOnlySideways) : [];
        for (const element of frozenColumns) force(element, { left: "auto" });
        for (const element of floaters) {
          if (sticksToTop(element)) force(element, { top: "auto", left: "auto" });
          else if (!isBehind(element, course)) pin(element, GONE);
          else if (boxOf(element).height > innerHeight + 1) pin(element, { translate: `0 ${-scrollY}px` });
        }
        for (const element of document.querySelectorAll("html, body")) {
          for (const pseudo of ["::before", "::after"]) {
            const { position, height } = getComputedStyle(element, pseudo);
            if (position !== "fixed") continue;
            pin(element, parseFloat(height) > innerHeight + 1 ? { translate: `0 ${-scrollY}px` } : GONE, pseudo);
          }
        }
      },
      placed: () => ({ shift: movement() }),
    };
  };
  /** @param {Element} element @param {Stage} stage @param {Tour} tour @param {Element[]} floaters */
  const stageNow = (element, stage, tour, floaters) => {
    const { course } = tour, box = overlap(boxOf(element), course.view()), movement = movementOf(element);
    if (box.height < 0.9 * Math.min(boxOf(element).height, course.view().height)) return [];
    const shown = [element, ...everything(element)].filter(each => (ownText(each).trim() || matches(each, "img"))
      && isPainted(each) && !isEmpty(overlap(letThrough(each, boxOf(each)), box)));
    const parts = new Set(shown.map(each => each instanceof HTMLImageElement ? each.currentSrc : ownText(each)));
    const scene = { parts: [...parts], text: element.textContent, height: box.height };
    stage.scenes.push(scene);
    const others = floaters.filter(other => other !== element && !isBehind(other, course));
    /** @type {Photograph} */
    const photograph = {
      role: "stage",
      box,
      subject: () => element,
      arrange: ({ pin }) => [...others, ...passersOf(element)].forEach(other => pin(other, GONE)),
      placed() {
        const [across, down] = movement();
        const isOpening = isOverfull(stage) && scene === openingScene(element, stage, tour);
        const boxes = isOpening ? [new DOMRect(box.x + across, box.y + down, box.width, box.height)] : [];
        const tallest = Math.max(...stage.scenes.map(({ height }) => height));
        const isFirstWhole = scene === stage.scenes.find(({ height }) => height > tallest - 1);
        const isBelowFold = boxOf(element).bottom > innerHeight + 1
          && others.filter(isFixed).flatMap(inkOf).every(ink => isEmpty(overlap(ink, boxOf(element))));
        return { shift: [across, down], boxes, role: isFirstWhole && isBelowFold ? "opening" : "stage" };
      },
    };
    return [photograph];
  };

  // What the picture has right, and the screens lack because it was hidden for them.
  /** @param {Tour} tour */
  const keptBoxes = ({ course, stages }) => [
    ...floatersOf(course).filter(each => !isBehind(each, course))
      .filter(each => !sticksToTop(each) || course.onScreen(each, viewport()))
      .flatMap(inkOf),
    ...[...stages].flatMap(([element, stage]) => stage ? [boxOf(element)] : []),
  ];

  // What changes with the scrolling, and so may look otherwise on one screen than on the next.
  /** @param {Tour} tour */
  const changingBlocks = ({ course, reacting }) => [...reacting]
    .filter(each => isPainted(each) && !course.floaterOf(each) && boxOf(each).height < 3 * innerHeight)
    .map(each => letThrough(each, boxOf(each)));

  return {
    // Each of these three returns the number and the box of each photograph to take now.
    planScreen() {
      const tour = /** @type {Tour} */ (edits.tour), { course } = tour, floaters = floatersOf(course);
      tours.add(tour);
      noteStages(tour, floaters);
      trails.note(tour);
      const staged = [...tour.stages]
        .flatMap(([element, stage]) => stage ? stageNow(element, stage, tour, floaters) : []);
      return plan([screen(tour, floaters), ...staged]);
    },
    planFirstScreen: () => plan(edits.furniture ? [firstScreen(edits.furniture, courseOf(edits, null))] : []),
    planPopups() {
      const popups = findPopups(edits);
      return plan(popups.length ? [beforeScrolling(popups)] : []);
    },

    // The numbers of the photographs that have turned out to be of no use.
    needless: () => photographs.flatMap(({ role, placed }, number) =>
      role === "first" && !placed().boxes?.length ? [number] : []),

    // Readies the screen for a photograph, or for none.
    /** @param {number | null} number */
    async arrange(number) {
      await arrangement.undo();
      arrangement = makeEdits();
      if (number !== null) photographs[number].arrange(arrangement);
    },

    // In the fields of `_Placing` in witness.py.
    place() {
      for (const tour of hasLostPanel(edits) ? [] : tours) {
        if (tour.course.panel) tour.course = courseOf(edits, edits.panel ?? null);
      }
      /** @param {DOMRect[]} boxes */
      const plain = boxes => boxes.map(({ x, y, width, height }) => [x, y, width, height]);
      const { everything, floaterOf } = courseOf(edits, null);
      const frames = everything().filter(each => isForeign(each) && !floaterOf(each));
      const stages = [...tours].flatMap(tour => [...tour.stages]);
      const overfull = stages.filter(([, stage]) => stage && isOverfull(stage));
      const colours = [document.documentElement, document.body]
        .map(each => each && getComputedStyle(each).backgroundColor);
      return {
        photographs: photographs.map(photograph => {
          const subject = photograph.subject?.();
          if (subject && !hasBox(subject)) return null;
          const { shift, boxes = [], role = photograph.role } = photograph.placed();
          return { role, shift, boxes: plain(boxes) };
        }),
        kept: plain([...tours].flatMap(keptBoxes)),
        blocks: plain([...tours].flatMap(changingBlocks)),
        trails: plain(trails.boxes()),
        undrawn: plain(frames.map(each => letThrough(each, boxOf(each)))),
        overfull: plain(overfull.map(([element]) => boxOf(element))),
        background: colours.find(colour => colour?.startsWith("rgb(")) ?? "white",
      };
    },
  };
};

module.exports = { beginWitness };
