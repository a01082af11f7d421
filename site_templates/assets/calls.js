// The two dialogs that a line opens: its model's input and reply, and its citation.
const LineSheets = (() => {
  const { make } = Terra;
  const LINES_PER_CHUNK = 250;
  const MOST_WORDS = 80;
  const NARRATED = {
    ".missed": "a missed turn of",
    ".fault": "a refused action by",
    ".death": "the death of",
    ".deed": "an action by",
  };
  const PRIVATE = {
    ".belief": ", in a private belief",
    ".plan": ", in a private plan",
    ".thought": ", in private",
  };

  /**
   * @param {string} title
   * @param {string} text
   */
  const passage = (title, text) =>
    make(
      "div",
      {},
      make("h3", {}, title),
      make("pre", { className: "verbatim" }, text || "(empty)"),
    );

  /**
   * @param {any} call
   * @param {any} chunk
   */
  function exchange(call, chunk) {
    const input = call.messages.map((/** @type {[string, string[]]} */ [role, parts]) =>
      passage(`It saw (${role})`, parts.map((part) => chunk.parts[part]).join("\n\n")),
    );
    const absent = chunk.withheld
      ? "The publisher has withheld model inputs."
      : "The input was not recorded.";
    const settings = Object.keys(call.sent).length
      ? ` · sent with ${JSON.stringify(call.sent)}`
      : "";
    return [
      make("p", { className: "muted" }, `${call.model} · ${call.outcome}${settings}`),
      passage("It replied", call.reply),
      call.reasoning && passage("Its reasoning", call.reasoning),
      call.error && passage("The error", call.error),
      ...(input.length ? input : [make("p", { className: "notice" }, absent)]),
      call.schema &&
        make(
          "details",
          {},
          make("summary", {}, "The reply's schema"),
          passage("Schema", chunk.parts[call.schema]),
        ),
    ];
  }

  /**
   * @param {Element} _line
   * @param {string} run
   * @param {number} seq
   */
  async function call(_line, run, seq) {
    await Terra.load("assets/search/store.js");
    const chunk = await Store.open(`runs/${run}/calls/${Math.floor(seq / LINES_PER_CHUNK)}.js`);
    const [last, ...earlier] = chunk.calls[chunk.lines[seq]] ?? [];
    const failed = earlier.map((/** @type {any} */ one) =>
      make(
        "details",
        {},
        make("summary", {}, `An earlier try: ${one.outcome}`),
        ...exchange(one, chunk),
      ),
    );
    Terra.sheet(
      `Behind line ${seq}`,
      ...(last ? exchange(last, chunk) : ["The call is not recorded."]),
      ...failed,
    );
  }

  /**
   * @param {string} label
   * @param {string} text
   */
  function copier(label, text) {
    const shown = passage(label, text);
    const button = make(
      "button",
      { className: "button", "aria-live": "polite" },
      `Copy the ${label.toLowerCase()}`,
    );
    button.onclick = () => {
      getSelection()?.selectAllChildren(shown.lastChild);
      // `navigator.clipboard` is missing on plain http, where this works too.
      const isCopied = document.execCommand("copy");
      button.textContent = isCopied ? "Copied" : "Selected: copy it with your keyboard";
    };
    return make("div", {}, shown, button);
  }

  /**
   * Only an agent's own words stand in quotation marks and under its model's name.
   * @param {Element} line
   */
  function asWhatItIs(line) {
    const cite = line.querySelector("cite");
    const page = line.closest("[data-speaker]");
    const name = (cite?.firstChild?.textContent ?? page?.getAttribute("data-speaker"))?.trim();
    const model = cite?.lastChild?.textContent ?? page?.getAttribute("data-model");
    const shown = line.querySelector(":scope > :is(p, .formatted)")?.textContent ?? "";
    const words = shown.trimEnd().match(/\s*\S+/g) ?? [];
    const text = words.slice(0, MOST_WORDS).join("") + (words.length > MOST_WORDS ? " …" : "");
    /** @param {Record<string, string>} sorts */
    const sortAmong = (sorts) => Object.entries(sorts).find(([css]) => line.matches(css))?.[1];
    if (line.matches(".deed")) {
      const about = name ? ` of ${sortAmong(NARRATED)} ${name}` : "";
      return `Narration${about}, in the record's words: ${text}`;
    }
    const who = [name ?? "Unknown speaker", model && `(${model})`].filter(Boolean).join(" ");
    return `${who}${sortAmong(PRIVATE) ?? ""}: “${text}”`;
  }

  /**
   * @param {Element} line
   * @param {string} run
   * @param {number} seq
   * @param {string} here
   */
  async function citation(line, run, seq, here) {
    const canonical = document.querySelector("link[rel=canonical]")?.getAttribute("href");
    const depth = location.href.slice(Terra.root.length).split(/[?#]/)[0].split("/").length - 1;
    const link = canonical
      ? new URL("../".repeat(depth) + here.slice(Terra.root.length), canonical).href
      : here;
    const title = line.closest("[data-run-title]")?.getAttribute("data-run-title") ?? run;
    const text = `${asWhatItIs(line)} ${title}, run ${run}, line ${seq}. ${link}`;
    Terra.sheet(`Cite line ${seq}`, copier("Link", link), copier("Citation", text));
  }

  return { call, citation };
})();
