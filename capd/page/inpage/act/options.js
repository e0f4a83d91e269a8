// The options of a field: those of a <select>, or of a list that a script draws.
const { ITEMS } = require("./suggestions.js");
const { checkedState, nameOf } = require("../dom/controls.js");
const { isEmpty, isLifted } = require("../dom/geometry.js");
const { isInert } = require("../dom/layers.js");
const { attribute, boxOf, closest, matches, tagOf } = require("../dom/native.js");
const { tidy } = require("../dom/strings.js");
const { generatedText } = require("../dom/text.js");
const { frame, pause } = require("../dom/timing.js");
const { allIn, ancestry, focusedElement, holds, ownText } = require("../dom/tree.js");
const { isVisible } = require("../dom/visibility.js");

const CHOICES = "[role=treeitem], [role=radio], [role=checkbox], label:has([type=radio], [type=checkbox])";
const CONFIRMS = /^(ok|done|apply|confirm)$/i;
const REDRAW = { tries: 15, ms: 30 };

/** @param {Element} option */
const labelOf = option => tidy(tagOf(option) === "option" ? option.label : option.innerText || nameOf(option));
// An option may have a description under its name.
/** @param {Element} option */
const firstLineOf = option => tidy(option.innerText?.trim().split("\n")[0]);
/** @param {Element[]} options @param {string} name */
const optionNamed = (options, name) => {
  /** @param {(option: Element) => string} wordsOf */
  const onlyOneWith = wordsOf => options.filter(option => wordsOf(option).toLowerCase() === tidy(name).toLowerCase())
    .find((option, index, all) => all.length === 1);
  return options.find(option => labelOf(option) === tidy(name))
    ?? options.find(option => (tagOf(option) === "option" ? option.value : option.dataset.value) === name)
    ?? onlyOneWith(labelOf) ?? (name ? onlyOneWith(firstLineOf) : undefined);
};

/** @param {Element} field */
const announceChange = field => {
  field.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  field.dispatchEvent(new Event("change", { bubbles: true }));
};

// Whether it is a widget that draws the options of a multiple select, which it hides and writes but need not read.
/** @param {Element} widget */
const drawsSelect = widget => {
  const selects = matches(widget, "[tabindex]:not([tabindex^='-'])") ? allIn(widget, "select") : [];
  if (selects.length !== 1 || !matches(selects[0], "[multiple]") || isVisible(selects[0])) return false;
  const drawn = allIn(widget, ":not(option)").filter(each => !isVisible(each) || isLifted(getComputedStyle(each)))
    .flatMap(each => [each, ...allIn(each, "*")]).filter(each => tagOf(each) !== "option");
  const words = new Set(drawn.map(each => tidy(ownText(each))));
  return allIn(selects[0], "option").some(option => labelOf(option) && words.has(labelOf(option)));
};
// The labels of a hidden select's options that the widget around it shows.
/** @param {Control} select */
const labelsDrawnFor = select => {
  const parts = select.parentElement ? allIn(select.parentElement, "*").filter(isVisible) : [];
  const words = new Set(parts.map(each => tidy(ownText(each))));
  return [...select.options].filter(option => option.value).map(labelOf).filter(label => label && words.has(label));
};

/** @param {Control} field */
const nativeOptions = field => ({
  // What a widget shows of a hidden multiple select, if that is just what is chosen. Else it tells nothing.
  tags() {
    const drawn = field.multiple && !isVisible(field) ? labelsDrawnFor(field) : [];
    const isSome = [...field.options].some(option => option.value && !option.selected);
    return isSome && String(drawn) === String([...field.selectedOptions].map(labelOf)) ? drawn : [];
  },
  drawnLabels: () => labelsDrawnFor(field),
  selectedLabels: async () => (await frame(), [...field.selectedOptions].map(labelOf)),
  // Returns the `labels` that it chose, or else a `problem` or the name that is `missing`.
  /** @param {string[]} names */
  choose(names) {
    if (matches(field, ":disabled")) return { problem: "is disabled" };
    if (!field.multiple && names.length !== 1) return { problem: "takes exactly one option", final: true };
    const options = [...field.options], chosen = names.map(name => optionNamed(options, name));
    if (chosen.includes(undefined)) return { missing: names[chosen.indexOf(undefined)], offered: options.map(labelOf) };
    const disabled = chosen.find(option => option && matches(option, ":disabled"));
    if (disabled) return { problem: "has that option disabled", final: true };
    if (isInert(field)) return { problem: "is behind a dialog" };
    field.focus();
    for (const option of options) option.selected = chosen.includes(option);
    const labels = [...field.selectedOptions].map(labelOf);
    announceChange(field);
    return { labels };
  },
});

// `newItems` gives what has appeared beside the field, for a list that has no roles at all.
/** @param {Control} field @param {() => Element[]} newItems */
const drawnOptions = (field, newItems) => {
  const surroundings = [...ancestry(field).take(5)].filter(each => each.querySelectorAll("[role=combobox]").length < 2);
  const ofOthers = new Set(field.ariaExpanded === "true" ? [] : allIn(document, "[role=option]").filter(isVisible));
  const earlierChoices = new Set(allIn(document, CHOICES).filter(isVisible));
  // The dialog that the field has opened, if this is in one.
  /** @param {Element | undefined} element */
  const dialogOf = element => ancestry(element ?? null)
    .find(each => matches(each, "dialog, [role$=dialog], [aria-modal=true]") && !holds(each, field));
  // It may hang anywhere in the document.
  const list = () => {
    const id = attribute(field, "aria-controls") ?? attribute(field, "aria-owns");
    const named = id ? field.getRootNode().getElementById(id) : null;
    const inner = allIn(field, "[role=listbox], [role=menu]").at(-1);  // an earlier one has what is chosen
    return named ?? inner ?? (field.role === "listbox" ? field : null);
  };
  // A virtual list may keep options with no size for screen readers, beside the ones that it draws.
  /** @param {Scope | null} root @param {string} css */
  const shownIn = (root, css) => !root ? []
    : allIn(root, css).filter(option => isVisible(option) && !isEmpty(boxOf(option)) && labelOf(option));
  /** @param {Element | null | undefined} box */
  const wordsIn = box => box && !holds(box, field) ? shownIn(box, "*").filter(each => ownText(each).trim()) : [];
  const takesText = matches(field, ":read-write");
  // Those of a list that has no roles, and was open already.
  const rowsBeside = () => surroundings.slice(1, 3).filter(area => allIn(area, "input").filter(isVisible).length === 1)
    .flatMap(area => shownIn(area, "*")).filter(box => isLifted(getComputedStyle(box)))
    .map(wordsIn).find(rows => rows.length > 1) ?? [];
  // Those that a widget for a hidden select keeps inside itself, even if they showed already.
  const rowsInside = () => !drawsSelect(field) ? [] : shownIn(field, "*")
    .filter(box => isLifted(getComputedStyle(box))).map(wordsIn).find(rows => rows.length > 1) ?? [];
  const ways = [
    () => shownIn(list(), "[role=option]"),
    () => shownIn(field, "[role=option]"),
    () => shownIn(document, "[role=option]").filter(option => !ofOthers.has(option)),
    () => shownIn(list(), ITEMS).filter(item => !item.querySelector(ITEMS)),
    () => wordsIn(list()),
    () => isExpanded() && list()?.querySelector("[role=option]") ? wordsIn(list()?.parentElement) : [],
    () => takesText ? [] : shownIn(document, CHOICES).filter(each => !earlierChoices.has(each) && dialogOf(each)),
    () => list() ? [] : newItems(),
    () => !list() && field.readOnly ? rowsBeside() : [],
    rowsInside,
  ];
  // A page may forget to say that its list has closed.
  const isExpanded = () => field.ariaExpanded === "true" && isVisible(list() ?? field);
  const options = () => ways.values().map(way => way()).find(all => all.length) ?? [];

  /** @type {Set<string>} */
  const knownLabels = new Set();
  /** @type {Element[]} */
  let lastOptions = [];
  /** @param {Element} option */
  const isTicked = option => option.ariaSelected === "true" || checkedState(option) === "true";
  // The labels that stand outside the list, nearest to the field.
  /** @param {boolean} [withTyped] */
  const shownLabels = (withTyped = true) => {
    const listed = new Set([list(), ...lastOptions].filter(each => each !== field));
    /** @param {Element} part */
    const isOutside = part => isVisible(part) && !ancestry(part).some(each => listed.has(each));
    /** @param {Element} part */
    const wordsOf = part => {
      const words = withTyped && part === field && field.value || ownText(part) || generatedText(part);
      const whole = lastOptions.length && holds(part, lastOptions[0]) ? "" : part.textContent;
      return [words, ...knownLabels.has(tidy(words)) ? [] : words.split(","), whole];
    };
    /** @param {Element} area */
    const labelsIn = area => [area, ...allIn(area, "*")]
      .flatMap(part => wordsOf(part).map(tidy).filter(words => knownLabels.has(words) && isOutside(part)));
    return surroundings.values().filter(area => area.isConnected).map(labelsIn).find(all => all.length) ?? [];
  };
  /** @type {Map<string, { option: Element, labels: string[] }>} */
  const picked = new Map();
  /** @param {string} name */
  const pick = name => {
    const all = options(), option = optionNamed(all, name);
    for (const each of all) knownLabels.add(labelOf(each)).add(firstLineOf(each));
    if (!option) return null;
    picked.set(name, { option, labels: [labelOf(option), firstLineOf(option)] });
    lastOptions = all;
    return option;
  };

  const openDialog = () => picked.values().map(({ option }) => option && isVisible(option) && dialogOf(option))
    .find(Boolean);

  // That option in the hidden select through which the widget gives its choice to the form.
  /** @param {string} name */
  const formOption = name => {
    const area = surroundings.slice(0, 2).find(each => !matches(each, "html, body, form") && allIn(each, "select")[0]);
    const [select, ...others] = area ? allIn(area, "select, input:not([type=hidden]), textarea, [role=combobox]")
      .filter(each => each !== field) : [];
    if (!select || others.length || isVisible(select)) return undefined;
    const { labels } = picked.get(name) ?? { labels: [name] };
    return optionNamed(allIn(select, "option"), labels[0]);
  };

  const scroller = () => ancestry(options()[0] ?? null).find(each => !matches(each, "html, body")
    && (each === field || !holds(each, field) || matches(each, "[role=listbox], [role=menu]"))
    && /auto|scroll|hidden/.test(getComputedStyle(each).overflowY) && each.scrollHeight > each.clientHeight + 4);

  return {
    // A virtual list draws only what is near its view. Scrolls to its start, or past what it has drawn, and waits
    // until it has drawn that part. Returns whether it has moved.
    /** @param {boolean} toStart */
    async scrollOptions(toStart) {
      const box = scroller();
      if (!box) return false;
      const drawn = () => {
        const boxes = options().map(boxOf), { top } = boxOf(box);
        const from = Math.min(...boxes.map(each => each.top)), to = Math.max(...boxes.map(each => each.bottom));
        return { from: from - top, to: to - top };
      };
      const before = box.scrollTop, view = box.clientHeight;
      box.scrollTo({ top: toStart ? 0 : before + Math.max(drawn().to - view / 4, view / 2), behavior: "instant" });
      if (Math.abs(box.scrollTop - before) < 1) return false;
      await frame();
      for (let tries = REDRAW.tries; tries && (drawn().from > view / 4 || drawn().to < view * 0.8); tries--) {
        await pause(REDRAW.ms);
      }
      return true;
    },
    // With no role to tell, it says that it opens something, or that option lies hidden beside it.
    /** @param {string} name */
    mayOpenList: name => !!closest(field, "[aria-expanded]:is(button, a, input, [role=button], [tabindex])")
      || matches(field, "button[aria-haspopup], [aria-autocomplete=list], [aria-autocomplete=both], [role=combobox] *")
      || matches(field, "input[type=text][readonly], input[readonly]:not([type])")
      || !matches(field, "input, textarea, form button:not([type=button])")
      && surroundings.slice(1, 3).filter(area => !matches(area, "html, body"))
        .some(area => allIn(area, "*").some(each => !isVisible(each) && tidy(ownText(each)) === tidy(name))),
    isExpanded,
    hasUnmarkedList: () => !matches(field, "[role], [aria-expanded]") && options().length > 0,
    // A widget may take what is chosen out of its list.
    /** @param {string} name */
    holdsAlready(name) {
      const option = formOption(name);
      if (!option || !matches(option, "select[multiple] :checked")) return false;
      knownLabels.add(labelOf(option));
      return labelOf(option) === name && shownLabels(false).includes(name);
    },
    /** @param {string} name */
    formLacks(name) {
      const option = formOption(name);
      return !!option
        && !allIn(closest(option, "select") ?? option, ":checked").some(each => labelOf(each) === labelOf(option));
    },
    hasDialog: () => !!openDialog(),
    // The button without which a dialog of options would drop the choice.
    confirmer() {
      const dialog = openDialog();
      return dialog && shownIn(dialog, "button, [role=button]").find(each => CONFIRMS.test(labelOf(each))) || null;
    },
    staysShut: () => !takesText && field.role === "combobox" && field.ariaExpanded === "false",
    isOpen: () => isExpanded() || field === list(),
    optionLabels: () => options().map(labelOf),
    option: pick,
    /** @param {string} name */
    offers: name => !!pick(name),
    canBeSearched: () => matches(focusedElement() ?? field, ":is(input, textarea):read-write:not([inputmode=none])"),
    // These are for a name that it has offered.
    /** @param {string} name */
    isDisabled: name => matches(picked.get(name)?.option ?? field, ":disabled, [aria-disabled=true]"),
    // Where several can be chosen, a second click would undo it.
    /** @param {string} name */
    isAmongSeveral(name) {
      const { option, labels } = picked.get(name) ?? { labels: [name] };
      // Under a search box, `aria-selected` may mark only the option that Enter would take.
      if (takesText && !shownLabels(false).some(label => labels.includes(label))) return false;
      return !!option && isTicked(option)
        && !!closest(option, "[aria-multiselectable=true], [role=menuitemcheckbox], [role=checkbox]");
    },
    /** @param {string} name */
    isChosen(name) {
      const { option, labels } = picked.get(name) ?? { labels: [name] };
      // A tick in a dialog that is still open may be only a draft.
      const tells = option && isVisible(option) && !(dialogOf(option) && matches(option, CHOICES));
      if (tells && (isTicked(option) || option.ariaSelected)) return isTicked(option);
      return shownLabels().some(label => labels.includes(label));
    },
    shownChoice: () => [...new Set(shownLabels())].join(" | "),
  };
};

module.exports = { announceChange, drawsSelect, nativeOptions, drawnOptions };
