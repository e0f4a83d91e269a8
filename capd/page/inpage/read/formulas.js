// Formulas, as TeX.
const { attribute, isElement, isText, matches, own, tagOf } = require("../dom/native.js");
const { tidy } = require("../dom/strings.js");
const { allIn, ancestry, childElements } = require("../dom/tree.js");
const { clipperOf, hasBox } = require("../dom/visibility.js");

const FORMULAS = "math, [data-latex]:not([data-latex] *)";
/** @type {Record<string, string | undefined>} */
const ACCENTS = { "^": "hat", "ˆ": "hat", "¯": "bar", "‾": "bar", "―": "overline", "~": "tilde", "˜": "tilde",
  "→": "vec", "\u20d7": "vec", "˙": "dot", "¨": "ddot" };

/** @param {string} tex */
const braced = tex => [...tex].length === 1 ? tex : `{${tex}}`;

/** @param {Element} node @returns {string} */
const texOfMathml = node => {
  const tag = tagOf(node), parts = childElements(node).map(texOfMathml), [first = "", second = "", third = ""] = parts;
  const base = node.firstElementChild?.firstElementChild && !/[)\]]$/.test(first) ? braced(first) : first;
  const token = () => tidy(node.textContent).replace(/[\u2061-\u2064]/g, "").replace(/[{}%#&$_]/g, "\\$&");
  switch (tag) {
    case "mi": return /^\p{L}{2,}$/u.test(token()) ? `\\mathrm{${token()}}` : token();
    case "mn": case "mo": case "ms": return token();
    case "mtext": return token() ? `\\text{${token()}}` : " ";
    case "mspace": return " ";
    case "mfrac":
      return parseFloat(attribute(node, "linethickness") ?? "") === 0
        ? `{${first} \\atop ${second}}` : `\\frac{${first}}{${second}}`;
    case "msqrt": return `\\sqrt{${parts.join("")}}`;
    case "mroot": return `\\sqrt[${second}]{${first}}`;
    case "msup": return `${base}^${braced(second)}`;
    case "mover": return ACCENTS[second] ? `\\${ACCENTS[second]}{${first}}` : `${base}^${braced(second)}`;
    case "msub": case "munder": return `${base}_${braced(second)}`;
    case "msubsup": case "munderover": return `${base}_${braced(second)}^${braced(third)}`;
    case "mmultiscripts": {
      const split = childElements(node).map(tagOf).concat("mprescripts").indexOf("mprescripts");
      /** @param {string[]} pairs */
      const scripts = pairs => pairs.map((tex, at) => tex && "_^"[at % 2] + braced(tex)).join("");
      const before = scripts(parts.slice(split + 1));
      return `${before && `{}${before}`}${base}${scripts(parts.slice(1, split))}`;
    }
    case "mfenced": return `${attribute(node, "open") ?? "("}${parts.join(",")}${attribute(node, "close") ?? ")"}`;
    case "mtable": return `\\begin{matrix}${parts.join(" \\\\ ")}\\end{matrix}`;
    case "mtr": case "mlabeledtr": return parts.join(" & ");
    case "semantics": case "maction": return first;
    case "mphantom": return "";
    default: return parts.length ? parts.join("") : token();
  }
};

// What its author wrote, where the formula says so.
/** @param {Element} formula */
const texOf = formula => tidy(formula.querySelector("annotation[encoding*=tex i]")?.textContent)
  || tidy(attribute(formula, "data-latex")) || texOfMathml(formula).trim();

// A typesetter draws a formula with boxes that it hides from screen readers, and keeps a twin for those out of sight.
// Returns the element that holds just the two.
/** @param {Element} formula */
const typesetAround = formula => {
  const chain = [...ancestry(formula).take(4)];
  const isUnseen = chain.some(each => !hasBox(each) || clipperOf(each, getComputedStyle(each), null));
  for (let level = 1; isUnseen && level < chain.length; level++) {
    const others = [...own(chain[level], "childNodes")]
      .filter(node => node !== chain[level - 1] && (isElement(node) || isText(node) && node.data.trim()));
    if (!others.length) continue;
    const areDrawings = others.every(node => isElement(node) && matches(node, "[aria-hidden=true], svg, img"));
    return areDrawings ? chain[level] : null;
  }
  return null;
};

// A drawing that can break across lines is in pieces, each of which names the whole formula.
/** @param {Element} formula */
const piecesAround = formula => {
  const holder = formula.ownerSVGElement?.parentElement;
  const named = [...holder?.querySelectorAll(FORMULAS) ?? []].map(texOf);
  return named.length > 1 && new Set(named).size === 1 && !holder?.textContent.trim() ? holder : null;
};

// Each formula's TeX, by the element that shows it.
/** @param {Scope} scope */
const formulas = scope => new Map(allIn(scope, FORMULAS)
  .map(formula => [typesetAround(formula) ?? piecesAround(formula) ?? formula, texOf(formula)]));

module.exports = { formulas };
