// The search page: the query lives in the address, and results come as the index is read.
(() => {
  const { make } = Terra;
  const [FIRST_FEW, PER_PAGE, PAUSE_MS] = [4, 20, 120];
  /** @type {(id: string) => any} */
  const part = (id) => document.getElementById(id);
  const [box, sameScene, timeOrder, status, more] = ["terra-search", "same-scene", "time-order", "search-status", "more"].map(part);
  let latest = 0;

  /** @param {Ranking} ranking @param {number} count @param {number} turn */
  async function showHits(ranking, count, turn) {
    const lines = timeOrder.checked ? [...ranking.hits.subarray(0, count)] : ranking.best(count);
    const items = await Promise.all(lines.map((line) => Hits.item(ranking.index, line, ranking.query)));
    if (turn !== latest) return;
    part("hits").replaceChildren(...items);
    more.hidden = ranking.hits.length <= count;
    more.onclick = () => showHits(ranking, count + 2 * PER_PAGE, turn);
  }

  /** Reads ever more segments at once, and shows the first hits as soon as there are some. @param {Ranking} ranking @param {number} turn */
  async function readAll(ranking, turn) {
    const { segments } = ranking.index;
    let shown = false;
    // Nearly always needed, so it is not left to wait for the words. A fault shows when it is.
    if (segments.length) Store.lines(segments[0]).catch(() => {});
    for (let read = 0; read < segments.length && turn === latest; ) {
      await ranking.add(segments.slice(read, (read = shown ? segments.length : 2 * read + 1)));
      // Each hit's text is a file of its own, so an empty page does not wait for them all.
      if (!shown && ranking.hits.length && (read < segments.length || !part("hits").hasChildNodes())) {
        await showHits(ranking, FIRST_FEW, turn);
        shown = true;
      }
    }
  }

  /** @param {Ranking} ranking @param {string} text @param {number} turn */
  async function finish(ranking, text, turn) {
    const [respelt, pages] = await Promise.all([Spelling.mended(text, ranking), Hits.ownPages(ranking.query), showHits(ranking, PER_PAGE, turn)]);
    if (turn !== latest) return;
    const total = ranking.hits.length;
    part("own-pages").replaceChildren(...pages);
    part("facets").replaceChildren(...(total ? Summary.of(ranking, toggleFilter) : []));
    part("suggestion").hidden = !respelt;
    if (respelt) part("suggestion").replaceChildren("Did you mean ", make("a", { href: `?q=${encodeURIComponent(respelt)}` }, respelt), "?");
    const hint = !total && !sameScene.checked && ranking.query.sought.length > 1 ? ". Try “Same scene”." : "";
    status.textContent = `${total.toLocaleString("en")} ${total === 1 ? "line" : "lines"}${hint}`;
    status.dataset.total = total;
  }

  async function search() {
    const [turn, text] = [++latest, box.value];
    const state = { q: text, ...(sameScene.checked && { scene: "1" }), ...(timeOrder.checked && { order: "time" }) };
    history.replaceState(null, "", `?${new URLSearchParams(state)}`);
    part("search-help").open = !text.trim();
    status.removeAttribute("data-total");
    status.textContent = "Searching…";
    try {
      const index = await Store.contents();
      const ranking = new Ranking(index, new Query(text, new Words(index.rules)), sameScene.checked);
      if (ranking.query.terms.length) await readAll(ranking, turn);
      if (turn === latest) await finish(ranking, text, turn);
      if (turn === latest && !text.trim()) status.textContent = `${index.size.toLocaleString("en")} lines to search.`;
    } catch (error) {
      if (turn === latest) status.textContent = /** @type {Error} */ (error).message;
    }
  }

  /** @param {string} filter @param {string} [typed] How it stands in the query, if it does. */
  function toggleFilter(filter, typed) {
    box.value = (typed ? box.value.replace(typed, "") : `${box.value} ${filter}`).trim();
    search();
  }

  const asked = new URLSearchParams(location.search);
  [box.value, sameScene.checked, timeOrder.checked] = [asked.get("q") ?? "", asked.has("scene"), asked.get("order") === "time"];
  let pause = 0;
  box.oninput = () => {
    latest += 1;
    status.removeAttribute("data-total");
    clearTimeout(pause);
    pause = setTimeout(search, PAUSE_MS);
  };
  box.form.onsubmit = (/** @type {Event} */ event) => (event.preventDefault(), clearTimeout(pause), search());
  sameScene.onchange = timeOrder.onchange = search;
  box.focus();
  search();
})();
