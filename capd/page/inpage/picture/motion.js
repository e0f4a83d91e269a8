// What moves on a page, apart from its CSS and script animations.

const SVG_ANIMATIONS = "animate, animateTransform, animateMotion";
const SHOWS_CARET = ":read-write, input, textarea";

module.exports = { SVG_ANIMATIONS, SHOWS_CARET };
