// Whether the document has frames. Those in shadow roots are not among the window's.
// Uses tree.js.
() => window.length > 0 || roots(document).some(root => root.querySelector("iframe"))
