// The first element that matches CSS or `text=…`, also inside open shadow roots.
(selector, mustBeVisible) => {
  const fits = element => !mustBeVisible || element.checkVisibility({ visibilityProperty: true });
  function* roots(root) {
    yield root;
    for (const element of root.querySelectorAll("*")) if (element.shadowRoot) yield* roots(element.shadowRoot);
  }
  if (!selector.startsWith("text=")) {
    for (const root of roots(document)) {
      for (const element of root.querySelectorAll(selector)) if (fits(element)) return element;
    }
    return null;
  }

  const tidy = text => text.replace(/\s+/g, " ").trim();
  const quoted = /^text=(["'])(.*)\1$/s.exec(selector);
  const wanted = tidy(quoted ? quoted[2] : selector.slice(5));
  const textOf = element => tidy(element.matches("input:is([type=submit], [type=button], [type=reset])")
    ? element.value : element.textContent);
  const holds = element => !element.matches("script, style, noscript, head, head *")
    && textOf(element).toLowerCase().includes(wanted.toLowerCase());
  const innermost = [...roots(document)].flatMap(root => [...root.querySelectorAll("*")])
    .filter(element => holds(element) && ![...element.children].some(holds) && fits(element))
    .filter(element => !element.querySelector("script, style")
      || element.innerText?.toLowerCase().includes(wanted.toLowerCase()));
  const exact = innermost.filter(element => quoted
    ? textOf(element) === wanted : textOf(element).toLowerCase() === wanted.toLowerCase());
  // A heading often has the same words as the button under it.
  const best = exact.length || quoted ? exact : innermost;
  return best.find(element => element.closest("a, button, input, label, summary, [role=button]")) ?? best[0] ?? null;
}
