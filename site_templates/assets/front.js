// Narrows the front page's runs as the reader types. The address holds the filter.
(() => {
  const filter = /** @type {HTMLInputElement | null} */ (document.querySelector("#run-filter"));
  const status = document.getElementById("run-filter-status");
  if (!filter?.parentElement || !status) return;

  /** @param {string} text */
  const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

  /**
   * Hides what holds no match, and gives the number of runs that match.
   * @param {Element} shelf
   * @param {string[]} words
   */
  function narrow(shelf, words) {
    let count = 0;
    for (const run of shelf.querySelectorAll("[data-sought-by]")) {
      const text = folded(
        `${shelf.getAttribute("data-name")} ${run.getAttribute("data-sought-by")}`,
      );
      const matches = words.every((word) => text.includes(word));
      run.toggleAttribute("hidden", !matches);
      count += Number(matches);
    }
    for (const holder of [shelf, ...shelf.querySelectorAll("li:has(.replicates), details")])
      holder.toggleAttribute("hidden", !holder.querySelector("[data-sought-by]:not([hidden])"));
    shelf.querySelector("details")?.toggleAttribute("open", words.length > 0);
    return count;
  }

  const apply = () => {
    const words = folded(filter.value).split(/\s+/).filter(Boolean);
    let count = 0;
    for (const shelf of document.querySelectorAll("section.shelf")) count += narrow(shelf, words);
    const found = count === 1 ? "1 run matches." : `${count.toLocaleString("en")} runs match.`;
    status.textContent = !words.length ? "" : count ? found : "No run matches.";
  };

  filter.parentElement.hidden = false;
  filter.addEventListener("input", () => {
    Terra.setInAddress({ runs: filter.value });
    apply();
  });
  filter.value = new URLSearchParams(location.search).get("runs") ?? "";
  if (filter.value) apply();
})();
