// Tidying and shortening words. Apart from text.js, which is too large to send for every row of a job.

/** @param {unknown} words */
const tidy = words => String(words ?? "").replaceAll("\u200b", "").replace(/\s+/g, " ").trim();
// By the ellipsis, the daemon finds a secret that the cut went through.
/** @param {string} words @param {number} most */
const excerpt = (words, most) => words.length > most ? words.slice(0, most - 1).toWellFormed() + "…" : words;

module.exports = { tidy, excerpt };
