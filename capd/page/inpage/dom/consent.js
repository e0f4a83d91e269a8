// Whether some words ask for consent to cookies or tracking.

/** @param {string[]} words */
const anyOf = (...words) => new RegExp(words.join("|"), "i");

const COOKIES = anyOf(
  "cookie|gdpr|dsgvo|rgpd|tracking tech",
  "çerez|eväste|ciasteczk|süti|kolačić|sīkdat|slapuk|küpsis|kakor|informasjonskaps|piškot|témoins|traceurs|vidakuzi",
  "куки|бисквитк|クッキー|쿠키|คุกกี้|कुकी|עוגיות|الارتباط|کوکی");
// A site speaks of itself.
const SPEAKER = anyOf(
  "\\b(we|our|wir|unser\\w*|nous|nos|notre|nuestr[oa]s?|nostr[aeio]|noss[oa]s?|wij|onze|vi|kami)\\b",
  "site|sitio|\\bsito|situs|serwis|witryn|sivusto|webbplats|nettsted|hjemmeside|tovuti|trang web",
  "сайт|\\sмы\\s|ιστότοπ|サイト|网站|網站|我们|我們|사이트|เว็บไซต์|साइट|אתר|موقع");
const PURPOSE = anyOf(
  "consent|privacy|personal data|\\btrack (you|visit)|partners|advertis|personali[sz]|\\banalytics",
  "einwillig|datenschutz|privatsph|werbung|vie privée|confidentialit|publicit|publicid|pubblicit|privacidad",
  "toestemming|advertent|samtyc?k|prywatno|re[kc]lam|privasi|iklan|faragha|kuboresha|quảng cáo",
  "реклам|конфиденциальн|персональн|διαφημ|広告|プライバシー|广告|廣告|隐私|隱私|광고|개인정보|โฆษณา|विज्ञापन|פרטיות|خصوصية");
// No banner has such a button, though a dialog that has one may well speak of cookies or of privacy.
const DEED = anyOf(
  "delete|remove|erase|clear|retry|try again|undo|\\b(pay|buy|order|add to)\\b",
  "löschen|entfernen|supprimer|effacer|eliminar|borrar|elimina|excluir|verwijder|usuń|удалить|削除|删除|刪除|삭제");

/** @param {string} prose @param {string[]} buttons */
const asksForConsent = (prose, buttons) =>
  (COOKIES.test(prose) || SPEAKER.test(prose) && PURPOSE.test(prose)) && !buttons.some(label => DEED.test(label));

module.exports = { asksForConsent };
