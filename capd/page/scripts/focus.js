// Focuses an element with the caret at its end. Returns what prevents typing, if anything does.
(element, mustTakeText) => {
  const field = element.closest("label")?.control ?? element;
  const wasFocused = field.getRootNode().activeElement === field;
  if (field.matches(":disabled")) return "is disabled";
  if (mustTakeText && field.readOnly) return "is read-only";
  field.focus();
  if (!mustTakeText) return null;
  if (!field.matches(":focus-within") && !field.isContentEditable && field.getRootNode().activeElement !== field) {
    return "takes no text";
  }
  if (wasFocused) return null;
  if (field.isContentEditable) {
    getSelection().selectAllChildren(field);
    getSelection().collapseToEnd();
  } else if (field.value) {
    // Unlike setSelectionRange, this also works in email and number fields.
    getSelection().modify("move", "forward", "documentboundary");
  }
  return null;
}
