// Draws each chart when it comes into view, and again when the theme changes.
(() => {
  const { make } = Terra;
  const SAVED_WIDTH = 760;
  /** @type {Map<Element, () => void>} */
  const drawers = new Map();
  /** @type {Set<Element>} */
  const seen = new Set();

  /** @type {Promise<unknown> | undefined} */
  let plotlyLoaded;

  /** Plotly's script is stored deflated. */
  async function loadPlotly() {
    await Terra.load("assets/search/store.js");
    const code = await Store.open("assets/plotly.js", (_, body) => body);
    const src = URL.createObjectURL(new Blob([code], { type: "text/javascript" }));
    await new Promise((onload, onerror) => {
      document.head.append(make("script", { src, onload, onerror }));
    });
  }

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

  /**
   * A figure, once it can be drawn.
   * The page may hold only a figure's height, and name a file that has the whole of it.
   * @param {Element} source
   * @param {[string, any]} view
   */
  async function figureOf(source, [name, figure]) {
    await (plotlyLoaded ??= loadPlotly());
    const address = document.querySelector("[data-figures]")?.getAttribute("data-figures");
    if (!address) return figure;
    return (await Store.open(address))[source.parentElement?.id ?? ""][name];
  }

  /** @param {Element} source */
  function prepare(source) {
    /** @type {[string, any][]} */
    const figures = JSON.parse(source.textContent ?? "");
    const label = `${source.parentElement?.querySelector("h3")?.textContent}. Its table follows.`;
    const plot = make("div", { className: "plot", role: "img", "aria-label": label });
    const finding = source.parentElement?.querySelector(".finding");
    let shown = figures[0];
    plot.style.height = `${(shown[1].layout ?? shown[1]).height}px`;

    async function redraw() {
      const figure = await figureOf(source, shown);
      draw(plot, figure);
      return figure;
    }

    const buttons = figures.map((view) => {
      const button = make(
        "button",
        { className: "button", "aria-pressed": view === shown },
        view[0],
      );
      button.onclick = async () => {
        for (const other of buttons) other.setAttribute("aria-pressed", other === button);
        shown = view;
        const figure = await redraw();
        if (finding) finding.textContent = figure.finding ?? "";
      };
      return button;
    });
    const views = make("div", { className: "views", hidden: figures.length < 2 }, ...buttons);
    const chart = /** @type {Element} */ (source.parentElement);
    source.after(
      views,
      plot,
      Pictures.buttons(chart, () => figureOf(source, shown).then(asSvg)),
    );
    drawers.set(plot, redraw);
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
