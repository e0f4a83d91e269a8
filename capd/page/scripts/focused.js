// The element in this document that gets the keys, if one does.
() => {
  const element = focusedElement();
  return element?.matches("iframe, frame") || window !== top && !document.hasFocus() ? null : element;
}
