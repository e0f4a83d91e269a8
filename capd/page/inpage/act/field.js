// The field that an element stands for, with what the form operations need to know of it and do to it.
// Without `lookInside`, an element that can take the focus stands for itself.
const { pointsOn } = require("./aim.js");
const { objectionTo } = require("./forms.js");
const { announceChange, drawnOptions, drawsSelect, nativeOptions } = require("./options.js");
const { searchesMenu, watchBeside } = require("./suggestions.js");
const { nameInTrace } = require("./trace.js");
const {
  BOXES, CODE_EDITORS, CONTROLS, checkedState, clipperAround, isPutAway, labelBeside, labelOf, startTagOf,
} = require("../dom/controls.js");
const { isEmpty, isLifted, overlap } = require("../dom/geometry.js");
const { boxOf, closest, labelsOf, matches, tagOf } = require("../dom/native.js");
const { isSecretField } = require("../dom/secret.js");
const { tidy } = require("../dom/strings.js");
const { editedText, shownText } = require("../dom/text.js");
const { frame, pause } = require("../dom/timing.js");
const { allIn, ancestry, elementAt, focusedElement, holds, ownText, parentOf } = require("../dom/tree.js");
const { isPainted, isVisible } = require("../dom/visibility.js");

const LISTS = "[role=combobox], [role=listbox], [aria-haspopup=listbox]";
const MENUS = "[role=menu], [aria-haspopup=menu], [aria-haspopup=true]";
const SLIDERS = "[role=slider], [role=spinbutton]";
const FIELDS = "input:not([type=hidden]), select, textarea, [contenteditable]:not([contenteditable=false])";
const PICKED = ["date", "time", "datetime-local", "month", "week", "range", "color"];
const NEXT_BOX_MS = 500;

// The last edit in this document. A `search` is text that the field drops unless a suggestion is chosen.
/** @type {{ field: Element, beside: ReturnType<typeof watchBeside>, search?: string } | undefined} */
let edit;

/** @param {Element} field */
const isInUse = field => isVisible(field) && !isPutAway(field);
// Whether it is in a part of the page that is closed: clipped away, or transparent and out of the mouse's reach.
// A hidden input that takes the keys for something drawn has a wrapper to itself.
/** @param {Element} field */
const isOutOfSight = field => {
  if (isPutAway(field)) return true;
  const clipper = clipperAround(field);
  if (clipper && clipper !== field && (tidy(clipper.innerText) || allIn(clipper, CONTROLS).length > 1)) return true;
  if (!ancestry(parentOf(field)).some(each => getComputedStyle(each).opacity === "0")) return false;
  field.scrollIntoView({ block: "center", behavior: "instant" });  // it may fade in then
  return !holds(field, elementAt(...pointsOn(field)[0]));
};

/** @param {Element} element @param {boolean} lookInside */
const fieldOf = (element, lookInside) => {
  const resolve = () => {
    const editor = closest(element, CODE_EDITORS);
    if (editor && tagOf(element) !== "input") {
      return editor.querySelector(".cm-content, .native-edit-context") ?? editor.querySelector("textarea") ?? element;
    }
    if (tagOf(element) === "select") return closest(element, LISTS) ?? element;
    if (matches(element, FIELDS)) return element;
    if (element.isContentEditable) return lookInside && closest(element, "[contenteditable]") || element;
    const around = closest(element, "label")?.control ?? closest(element, `${BOXES}, ${LISTS}, ${SLIDERS}`)
      ?? (lookInside && !allIn(element, FIELDS).some(isVisible) ? closest(element, MENUS) : null);
    if (around) return around;
    if (matches(element, "html, body") || !lookInside && matches(element, `[tabindex], ${CONTROLS}`)) return element;
    const label = lookInside ? closest(element, "label") : null;
    const box = label?.parentElement && allIn(label.parentElement, "input").find(each => labelBeside(each) === label);
    if (box) return box;
    if (drawsSelect(element) && !allIn(element, FIELDS).some(isVisible)) return element;
    const inside = [FIELDS, `${BOXES}, ${LISTS}, ${SLIDERS}`, "button[aria-haspopup]"].map(css => allIn(element, css))
      .flatMap(all => [all, all.filter(isVisible), all.filter(isInUse)]).find(all => all.length === 1);
    return inside?.[0] ?? element;
  };
  const field = /** @type {Control} */ (resolve());
  const codeEditor = tagOf(field) === "input" ? null : closest(field, CODE_EDITORS);
  const kindOf = () => {
    if (codeEditor) return "code";
    if (matches(field, BOXES)) return matches(field, "[type=radio], [role$=radio]") ? "radio" : "checkbox";
    if (field.isContentEditable) return "editor";
    if (matches(field, "select, textarea")) return tagOf(field);
    if (matches(field, SLIDERS) && tagOf(field) !== "input") return "slider";
    if (!matches(field, "input:not([type=button], [type=submit], [type=reset], [type=image])")) return "other";
    return field.type === "file" ? "file" : PICKED.includes(field.type) ? "picker" : "line";
  };
  const kind = kindOf();

  // Editors read and write an event's own clipboard, so the user's is left alone.
  /** @param {string} type @param {DataTransfer} clipboardData */
  const clipboardEvent = (type, clipboardData) =>
    !field.dispatchEvent(new ClipboardEvent(type, { clipboardData, bubbles: true, cancelable: true, composed: true }));
  /** @param {string} text */
  const sanitized = text => Object.assign(field.cloneNode(), { value: text }).value;
  /** @param {Element} each */
  const textOf = each => each.isContentEditable ? editedText(each) : each.value ?? "";
  const hasFocus = () => holds(codeEditor ?? closest(field, "[contenteditable]") ?? field, focusedElement());
  const hadFocus = hasFocus(), wasPutAway = isPutAway(field);
  const beside = () => edit?.field === field ? edit.beside : null;
  /** @type {Set<Element>} */
  const typedIn = new Set([field]);
  /** @type {Range | undefined} */
  let caret;
  let isPressUnanswered = false, wasClicked = false;
  /** @type {Element[]} */
  let leftOpen = [];  // by the edit before

  return {
    ...nativeOptions(field),
    ...drawnOptions(field, () => beside()?.items() ?? []),
    element: () => field,
    isConnected: () => field.isConnected,
    isShown: () => wasPutAway ? isVisible(field) : isInUse(field),
    isOutOfSight: () => !codeEditor && isOutOfSight(field),
    place: () => String([boxOf(field).x, boxOf(field).y].map(Math.round)),
    // The browser's own calendar or list, which takes the keys, and writes its value back.
    hasOpenPicker: () => CSS.supports("selector(:open)") && matches(field, ":is(input, select):open"),
    // In the order of the last fields of `Field`.
    describe: () => [
      kind, startTagOf(field), labelOf(field), matches(field, `${LISTS}, ${MENUS}`) || drawsSelect(field),
      field.ariaHasPopup === "dialog", isSecretField(field), /Mac|iP/.test(navigator.platform) ? "Meta" : "Control",
    ],

    // Focuses it with the caret at its end. Returns what prevents typing, if anything does.
    /** @param {boolean} mustTakeText */
    focus(mustTakeText) {
      const wasFocused = field.getRootNode().activeElement === field;
      if (matches(field, ":disabled")) return "is disabled";
      if (mustTakeText && (field.readOnly || codeEditor && field.ariaReadOnly === "true")) return "is read-only";
      nameInTrace("focuses", field);
      field.focus();
      if (!mustTakeText) return null;
      if (!matches(field, ":focus-within") && !field.isContentEditable && field.getRootNode().activeElement !== field) {
        if (kind === "other") return "takes no text";
        const heir = focusedElement();
        const isTwin = heir && matches(heir, FIELDS) && !isEmpty(overlap(boxOf(heir), boxOf(field)))
          && holds(parentOf(field) ?? field, heir);
        return isTwin ? `hands the focus to ${startTagOf(heir)}` : "cannot take the focus; a dialog may lie over it";
      }
      if (wasFocused || codeEditor && !field.isContentEditable) return null;
      if (field.isContentEditable) {
        getSelection()?.selectAllChildren(field);
        getSelection()?.collapseToEnd();
      } else if (field.value) {
        // Unlike setSelectionRange, this also works in email and number fields.
        getSelection()?.modify("move", "forward", "documentboundary");
      }
      return null;
    },
    hasFocus,
    // With no role to tell: a handle with no words, or the hidden input beside a track that takes keys.
    mayBeSlider: () => (kind === "other" ? isLifted(getComputedStyle(field)) && !tidy(field.textContent)
      : !!field.readOnly && field.tabIndex < 0)
      && !!parentOf(field)?.querySelector(`[tabindex="0"]:not(${CONTROLS})`),

    // Returns the tag of another field, if that holds a search which this edit would drop.
    beginEdit() {
      const last = edit;
      const isUnfinished = last?.search && last.field === focusedElement() && last.search === last.field.value;
      if (last && last.field !== field && matches(field, BOXES)) leftOpen = last.beside.items();
      if (last?.field === field && hadFocus) last.search = undefined;
      else edit = kind === "code" ? undefined : { field, beside: watchBeside(field) };
      return isUnfinished && last.field !== field ? startTagOf(last.field) : null;
    },
    markAsSearch() { if (edit) edit.search = field.value; },
    hasNewsBeside: () => !!beside()?.news().length,
    // It is no edit to end if the page has moved the focus on, or draws the text itself, as a terminal does.
    canBeLeft: () => hasFocus() && isPainted(field) && !(hadFocus && searchesMenu(field)),
    leave() {
      const selection = getSelection();
      caret = field.isContentEditable && selection?.rangeCount ? selection.getRangeAt(0).cloneRange() : undefined;
      const focused = focusedElement();
      if (holds(field, focused)) focused?.blur();
    },
    // So that Enter can follow, unless the page has given the focus to something else.
    comeBack() {
      if (!matches(focusedElement() ?? document.body, "body, dialog, [role=dialog]")) return;
      field.focus({ preventScroll: true });
      if (caret) getSelection()?.collapse(caret.endContainer, caret.endOffset);
    },
    // Waits until the page has handled a key. One box of a code, when it is full, hands the focus to the next.
    // Returns whether there is room for more.
    /** @param {boolean} moreFollow */
    async afterKey(moreFollow) {
      const box = /** @type {Control} */ ([...typedIn].at(-1));
      const isFull = box.maxLength > 0 && textOf(box).length >= box.maxLength;
      await frame();
      if (isFull && moreFollow && box === focusedElement()) {
        await pause(NEXT_BOX_MS, end => box.addEventListener("blur", end, { once: true }));
      }
      const focused = focusedElement();
      if (moreFollow && focused && matches(focused, FIELDS)) typedIn.add(focused);
      return !isFull || box !== focused;
    },

    async text() {
      await frame();
      return textOf(field);
    },
    // What it shows, with the boxes that took the rest of the keys, and the number that it tells assistive technology.
    async reading() {
      await frame();
      const all = [...typedIn];
      return [all.map(textOf).join(""), field.ariaValueNow, isPainted(field), all.some(isSecretField)];
    },
    // A field that the page has emptied after taking its text may be marked only for being empty.
    /** @param {string} entered */
    objection: entered => isVisible(field) && (textOf(field) || !entered) ? objectionTo(field) : null,
    /** @param {string} words */
    pageShows: words => [shownText(document.documentElement), ...allIn(document, FIELDS).filter(isInUse).map(textOf)]
      .some(text => tidy(text).toLowerCase().includes(tidy(words).toLowerCase())),
    // Whether each of these is all the text of an element, as it is of a tag.
    /** @param {string[]} tags */
    pageHasTags(tags) {
      const shown = new Set(allIn(document, "*").filter(isVisible).map(each => tidy(ownText(each)).toLowerCase()));
      return tags.every(tag => shown.has(tidy(tag).toLowerCase()));
    },
    // The value that the field would make of this text, or why it cannot hold it.
    /** @param {string} text */
    check(text) {
      if (["line", "textarea"].includes(kind) && field.maxLength >= 0 && text.length > field.maxLength) {
        return { problem: `takes at most ${field.maxLength} characters` };
      }
      if (kind === "line" && text.includes("\n")) return { problem: "takes one line" };
      if (kind !== "line" && kind !== "picker") return { value: text };
      const value = sanitized(text);
      const fits = field.type === "range" ? text.trim() && +value === +text
        : field.type === "color" ? value === text.toLowerCase()
        : kind === "picker" ? value || !text : value === text;
      /** @type {Record<string, string>} */
      const forms = {
        date: "a date such as 2026-03-14", time: "a time such as 09:30", month: "a month such as 2026-03",
        "datetime-local": "a date and time such as 2026-03-14T09:30", week: "a week such as 2026-W11",
        color: "a colour such as #ff8800", number: "a number such as 1.5",
        range: `a number from ${field.min || 0} to ${field.max || 100}, in steps of ${field.step || 1}`,
      };
      return fits ? { value } : { problem: `takes ${forms[field.type] ?? "no spaces around its text"}` };
    },
    selectText() { field.select(); },
    /** @param {string} value */
    setValue(value) {
      field.value = value;
      announceChange(field);
    },
    // Returns whether the editor took it.
    /** @param {string} text */
    async paste(text) {
      await frame();  // it hears of a new selection a moment late
      const data = new DataTransfer();
      data.setData("text/plain", text);
      return clipboardEvent("paste", data);
    },
    async copy() {
      await frame();
      const data = new DataTransfer();
      clipboardEvent("copy", data);
      if (!data.types.length && !codeEditor) return null;
      // CodeMirror 5 puts the text in its hidden input instead. With nothing to select, some copy an empty line.
      const inInput = closest(field, ".CodeMirror") ? field.value : "";
      const text = data.types.length ? data.getData("text/plain").replaceAll("\r\n", "\n") : inInput;
      return text === "\n" ? "" : text;
    },

    watchPress() {
      field.addEventListener("pointerdown", () => isPressUnanswered = true, { once: true });
      field.addEventListener("change", () => isPressUnanswered = false, { once: true });
      field.addEventListener("click", () => wasClicked = true, { once: true });
    },
    mayLosePress: () => leftOpen.length > 0 && !wasClicked,
    hasPopupClosed: () => !leftOpen.some(isVisible),
    // A transparent box may ignore a press on itself, which no person would aim at.
    labelToTry: () => isPressUnanswered && !isPainted(field) && [...labelsOf(field)].find(isVisible) || null,
    isChecked: () => checkedState(field) === "true",
    isClear: () => checkedState(field) === "false",

    async position() {
      await frame();
      const [now, min, max] = [field.ariaValueNow, field.ariaValueMin, field.ariaValueMax]
        .map(number => parseFloat(number ?? ""));
      return { now, min, max, text: tidy(field.ariaValueText) };
    },
  };
};

module.exports = { fieldOf };
