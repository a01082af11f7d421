// Draws each chart when it comes into view, and again when the theme changes.
(() => {
  const { make } = Terra;
  const SAVED_WIDTH = 760;
  /** @type {Map<Element, () => void>} */
  const drawers = new Map();
  /** @type {Set<Element>} */
  const seen = new Set();

  /**
   * At one width, whatever the screen's.
   * @param {any} figure
   */
  async function asSvg(figure) {
    const size = { format: "svg", width: SAVED_WIDTH, height: figure.layout.height };
    const source = await Plotly.toImage(ChartLooks.styled(figure, SAVED_WIDTH), {
      ...size,
      imageDataOnly: true,
    });
    return new DOMParser().parseFromString(source, "image/svg+xml").documentElement;
  }

  /**
   * @param {any} plot
   * @param {any} figure
   */
  function draw(plot, figure) {
    const { data, layout } = ChartLooks.styled(figure, plot.clientWidth);
    plot.style.height = `${layout.height}px`;
    Plotly.newPlot(plot, data, layout, {
      displayModeBar: false,
      showSendToCloud: false,
      responsive: true,
    });
    plot.on("plotly_click", (/** @type {any} */ { points: [point] }) => {
      if (point.customdata) location.href = Terra.root + point.customdata;
    });
  }

  /** @param {Element} source */
  function prepare(source) {
    /** @type {[string, any][]} */
    const figures = JSON.parse(source.textContent ?? "");
    const label = `${source.parentElement?.querySelector("h3")?.textContent}. Its table follows.`;
    const plot = make("div", { className: "plot", role: "img", "aria-label": label });
    const finding = source.parentElement?.querySelector(".finding");
    let shown = figures[0][1];
    plot.style.height = `${shown.layout.height}px`;
    const buttons = figures.map(([name, figure]) => {
      const button = make(
        "button",
        { className: "button", "aria-pressed": figure === shown },
        name,
      );
      button.onclick = () => {
        for (const other of buttons) other.setAttribute("aria-pressed", other === button);
        shown = figure;
        if (finding) finding.textContent = shown.finding ?? "";
        draw(plot, shown);
      };
      return button;
    });
    const views = make("div", { className: "views", hidden: figures.length < 2 }, ...buttons);
    const chart = /** @type {Element} */ (source.parentElement);
    source.after(
      views,
      plot,
      Pictures.buttons(chart, () => asSvg(shown)),
    );
    drawers.set(plot, () => draw(plot, shown));
    watcher.observe(plot);
  }

  const watcher = new IntersectionObserver(
    (entries) => {
      for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
        watcher.unobserve(target);
        seen.add(target);
        drawers.get(target)?.();
      }
    },
    { rootMargin: "1200px" },
  );
  document.querySelectorAll(".chart > script").forEach(prepare);
  new MutationObserver(() => seen.forEach((plot) => drawers.get(plot)?.())).observe(document.body, {
    attributeFilter: ["data-md-color-scheme"],
  });
})();
