// The options of a field: those of a <select>, or of a list that a script draws.
const { ITEMS } = require("./suggestions.js");
const { checkedState, nameOf } = require("../dom/controls.js");
const { isInert } = require("../dom/layers.js");
const { attribute, closest, matches, tagOf } = require("../dom/native.js");
const { tidy } = require("../dom/text.js");
const { frame } = require("../dom/timing.js");
const { allIn, ancestry, focusedElement, holds, ownText } = require("../dom/tree.js");
const { isVisible } = require("../dom/visibility.js");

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

/** @param {Control} field */
const nativeOptions = field => ({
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
  // It may hang anywhere in the document.
  const list = () => {
    const id = attribute(field, "aria-controls") ?? attribute(field, "aria-owns");
    const named = id ? field.getRootNode().getElementById(id) : null;
    return named ?? (field.role === "listbox" ? field : field.querySelector("[role=listbox], [role=menu]"));
  };
  /** @param {Scope | null} root @param {string} css */
  const shownIn = (root, css) => root ? allIn(root, css).filter(option => isVisible(option) && labelOf(option)) : [];
  const ways = [
    () => shownIn(field, "[role=option]"),
    () => shownIn(list(), "[role=option]"),
    () => shownIn(document, "[role=option]").filter(option => !ofOthers.has(option)),
    () => shownIn(list(), ITEMS).filter(item => !item.querySelector(ITEMS)),
    newItems,
  ];
  const options = () => ways.values().map(way => way()).find(all => all.length) ?? [];

  /** @type {Set<string>} */
  const knownLabels = new Set();
  /** @param {Element} option */
  const isTicked = option => option.ariaSelected === "true" || checkedState(option) === "true";
  // The labels that stand outside the list, nearest to the field.
  const shownLabels = () => {
    const listed = [list(), ...options()].filter(each => each && each !== field);
    /** @param {Element} part */
    const isOutside = part => isVisible(part) && !listed.some(each => each && holds(each, part));
    /** @param {Element} area */
    const labelsIn = area => [area, ...allIn(area, "*")]
      .flatMap(part => [part === field ? part.value : "", ownText(part), part.textContent]
        .map(tidy).filter(words => knownLabels.has(words) && isOutside(part)));
    return surroundings.values().filter(area => area.isConnected).map(labelsIn).find(all => all.length) ?? [];
  };
  /** @type {Map<string, { option: Element, labels: string[] }>} */
  const picked = new Map();
  /** @param {string} name */
  const pick = name => {
    const all = options(), option = optionNamed(all, name);
    for (const each of all) knownLabels.add(labelOf(each)).add(firstLineOf(each));
    if (option) picked.set(name, { option, labels: [labelOf(option), firstLineOf(option)] });
    return option;
  };

  return {
    isExpanded: () => field.isConnected && field.ariaExpanded === "true",
    isOpen: () => field.ariaExpanded === "true" || field.role === "listbox",
    optionLabels: () => options().map(labelOf),
    option: pick,
    /** @param {string} name */
    offers: name => !!pick(name),
    canBeSearched: () => matches(focusedElement() ?? field, "input:read-write"),
    // These are for a name that it has offered.
    /** @param {string} name */
    isDisabled: name => matches(picked.get(name)?.option ?? field, ":disabled, [aria-disabled=true]"),
    // Where several can be chosen, a second click would undo it.
    /** @param {string} name */
    isAmongSeveral(name) {
      const option = picked.get(name)?.option;
      return !!option && isTicked(option) && !!closest(option, "[aria-multiselectable=true], [role=menuitemcheckbox]");
    },
    /** @param {string} name */
    isChosen(name) {
      const { option, labels } = picked.get(name) ?? { labels: [name] };
      if (option && isVisible(option) && (isTicked(option) || option.ariaSelected)) return isTicked(option);
      return shownLabels().some(label => labels.includes(label));
    },
    shownChoice: () => [...new Set(shownLabels())].join(" | "),
  };
};

module.exports = { announceChange, nativeOptions, drawnOptions };
