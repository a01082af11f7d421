// Brings in, from the search index, words that a page need not store a second time.
(() => {
  const { make } = Terra;
  const run = document.querySelector("[data-run]")?.getAttribute("data-run") ?? "";
  const NEIGHBOUR_CHARACTERS = 250;
  const PRIVATE = ["thought", "believed", "planned"];

  /** @param {number} seq */
  async function lineAt(seq) {
    await Terra.load("assets/search/store.js");
    return Store.lineOfRun(run, seq);
  }

  /** @param {string} text */
  function asParagraphs(text) {
    const parts = text.split(/(?<=[^\n])\r?\n\r?\n/);
    const paragraphs = parts.flatMap((part) => ["\n", make("p", { dir: "auto" }, part)]);
    return make("div", { className: "formatted" }, ...paragraphs.slice(1));
  }

  /**
   * Puts the whole text of a line in the place of its opening.
   * @param {Element} shown
   */
  async function makeWhole(shown) {
    const link = /** @type {HTMLAnchorElement} */ (shown.querySelector(":scope > a:last-of-type"));
    const { text } = await lineAt(Number(link.hash.slice(2)));
    shown.querySelector("p")?.replaceWith(asParagraphs(text));
    shown.classList.remove("cut");
  }

  /**
   * The part of a long neighbour that is nearest to the quote. Its link leads to the whole.
   * @param {string} text
   * @param {number} distance Negative if it comes before the quote.
   */
  function nearestPart(text, distance) {
    if (!distance || text.length <= 2 * NEIGHBOUR_CHARACTERS) return text;
    if (distance > 0) return Terra.cut(text, NEIGHBOUR_CHARACTERS);
    const end = [...text].slice(-NEIGHBOUR_CHARACTERS).join("");
    return `… ${end.replace(/^\S{0,30}\s/u, "")}`;
  }

  /**
   * A line as `macros/lines.html` sets it.
   * @param {any} line
   * @param {number} quoted The seq of the line that it stands beside.
   */
  function asInTranscript({ seq, name, model, lab, kind, place, time, text, url }, quoted) {
    const style = PRIVATE.includes(kind) ? "thought" : kind === "said" ? "" : "deed";
    const manner = [style === "thought" && "private", place].filter(Boolean).join(" · ");
    return make(
      "div",
      { className: `line ${style} ${lab} ${seq === quoted ? "marked" : ""}` },
      name && make("cite", {}, name, " ", make("small", {}, model)),
      manner && make("i", {}, manner),
      asParagraphs(nearestPart(text, seq - quoted) || "(empty)"),
      make("a", { href: Terra.root + url }, time || `#${seq}`),
    );
  }

  /**
   * Adds a fold under a quote, which loads the lines round it when it is first opened.
   * @param {Element} quote
   */
  function offerContext(quote) {
    const seqs = JSON.parse(quote.getAttribute("data-context") ?? "");
    const quoted = Number(quote.id.replace("quote-", ""));
    const script = make("div", { className: "script", "data-run": run });
    const fold = make("details", {}, make("summary", {}, "In context"), script);
    const show = (/** @type {any[]} */ lines) => {
      script.append(...lines.map((line) => asInTranscript(line, quoted)));
      Terra.addButtons(script);
    };
    const load = () =>
      Promise.all(seqs.map(lineAt)).then(show, (error) => script.append(error.message));
    fold.addEventListener("toggle", load, { once: true });
    quote.append(fold);
  }

  /** @param {Event} event On a link to a line. */
  async function showAsTooltip({ target }) {
    const link = /** @type {HTMLAnchorElement} */ (target);
    link.title = Terra.cut((await lineAt(Number(link.hash.slice(2)))).text, 400);
  }

  for (const term of document.querySelectorAll("#distinctive a"))
    term.addEventListener("pointerenter", showAsTooltip, { once: true });
  document.querySelectorAll("[data-context]").forEach(offerContext);
  const cut = [...document.querySelectorAll(".line.cut")];
  if (cut.length) Promise.all(cut.map(makeWhole)).then(ReadingPlace.restore);
})();
