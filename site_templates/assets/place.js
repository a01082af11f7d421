// Brings a reader who comes Back, or reloads, to where they were: the same folds and the same spot.
const ReadingPlace = (() => {
  const key = () => `terra place ${location.pathname}${location.search}`;
  const folds = () => [...document.querySelectorAll("details")];

  /** @returns {{top: number, open: number[]} | null} */
  function saved() {
    const [visit] = /** @type {PerformanceNavigationTiming[]} */ (
      performance.getEntriesByType("navigation")
    );
    if (!["back_forward", "reload"].includes(visit?.type)) return null;
    try {
      return JSON.parse(sessionStorage.getItem(key()) ?? "null");
    } catch {
      return null; // The reader has turned storage off.
    }
  }

  function save() {
    const open = folds().flatMap((fold, number) => (fold.open ? [number] : []));
    try {
      sessionStorage.setItem(key(), JSON.stringify({ top: scrollY, open }));
    } catch {
      // Without storage, the browser's own memory of the place must do.
    }
  }

  const place = saved();

  /** A page that fills itself calls this again once it is whole. */
  function restore() {
    if (!place) return;
    const open = new Set(place.open);
    folds().forEach((fold, number) => (fold.open = open.has(number)));
    scrollTo({ top: place.top, behavior: "instant" });
  }

  addEventListener("pagehide", save);
  addEventListener("DOMContentLoaded", restore);
  // The browser goes to the address's own line once the page has loaded.
  addEventListener("load", () => setTimeout(restore));
  return { restore, isReturn: () => place !== null };
})();
