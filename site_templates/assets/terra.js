// What every page has: data loading that works from disk, and the buttons on each line.
const Terra = (() => {
  const root = new URL("..", /** @type {HTMLScriptElement} */ (document.currentScript).src).href;
  /** @type {Map<string, Promise<any>>} */
  const asked = new Map();
  /** @type {Map<string, string>} */
  const arrived = new Map();

  /**
   * Makes an element. Strings become text, never markup.
   * @param {string} tag
   * @param {Record<string, any>} [properties] Names with a hyphen are set as attributes.
   * @param {...(Node | string | null | undefined | false)} children
   * @returns {any}
   */
  function make(tag, properties = {}, ...children) {
    const element = document.createElement(tag);
    for (const [name, value] of Object.entries(properties)) {
      if (name.includes("-")) element.setAttribute(name, value);
      else Object.assign(element, { [name]: value });
    }
    element.append(.../** @type {(Node | string)[]} */ (children.filter(Boolean)));
    return element;
  }

  /**
   * Runs a script once, and gives the data that it passed to `receive`.
   * @param {string} address
   */
  function load(address) {
    if (!asked.has(address)) {
      const script = make("script", {
        src: root + address.split("/").map(encodeURIComponent).join("/"),
      });
      const loading = new Promise((resolve, reject) => {
        script.onload = () => resolve(JSON.parse(arrived.get(address) ?? "null"));
        script.onerror = () => {
          asked.delete(address);
          reject(new Error(`${address} did not load. Reload the page: the site may have changed.`));
        };
      });
      asked.set(
        address,
        loading.finally(() => {
          script.remove();
          arrived.delete(address);
        }),
      );
      document.head.append(script);
    }
    return /** @type {Promise<any>} */ (asked.get(address));
  }

  /**
   * Opens a dialog.
   * @param {string} title
   * @param {...(Node | string)} content
   */
  function sheet(title, ...content) {
    const close = make("button", { className: "button", onclick: () => dialog.close() }, "Close");
    const header = make("header", {}, make("h2", {}, title), close);
    const dialog = make(
      "dialog",
      { className: "sheet md-typeset terra", "aria-label": title },
      header,
      ...content,
    );
    dialog.onclose = () => dialog.remove();
    document.body.append(dialog);
    dialog.showModal();
  }

  function addButtons() {
    for (const line of document.querySelectorAll(".script .line")) {
      if (line.hasAttribute("data-call")) {
        line.append(
          make("button", { className: "saw", title: "What the model saw and replied" }, "input"),
        );
      }
      line.append(
        make("button", { className: "cite", title: "Copy this line's link or citation" }, "cite"),
      );
    }
  }

  /** @param {MouseEvent} event */
  async function onClick(event) {
    const button = /** @type {Element} */ (event.target).closest(".line > button");
    if (!button?.parentElement) return;
    const line = button.parentElement;
    const link = /** @type {HTMLAnchorElement} */ (line.querySelector(":scope > a:last-of-type"));
    const run = decodeURIComponent(link.href.slice(root.length).split("/")[1]);
    try {
      await load("assets/calls.js");
      const show = button.matches(".saw") ? LineSheets.call : LineSheets.citation;
      await show(line, run, Number(link.hash.slice(2)), link.href);
    } catch (error) {
      sheet("Sorry", String(error));
    }
  }

  function revealTarget() {
    const target = document.getElementById(location.hash.slice(1));
    target?.closest("details")?.setAttribute("open", "");
    target
      ?.querySelectorAll(":scope.line > details")
      .forEach((under) => under.setAttribute("open", ""));
    if (target?.matches(".line")) target.scrollIntoView();
  }

  document.addEventListener("click", onClick);
  document.addEventListener("keydown", (event) => {
    if (
      event.key === "/" &&
      !(/** @type {Element} */ (event.target).matches("input, textarea, select"))
    ) {
      event.preventDefault();
      document.getElementById("terra-search")?.focus();
    }
  });
  addEventListener("hashchange", revealTarget);
  addButtons();
  revealTarget();
  /**
   * @param {string} address
   * @param {string} json
   */
  const receive = (address, json) => {
    arrived.set(address, json);
  };
  return { root, make, load, sheet, receive };
})();
