// Replaces a compressed page with the page that it holds.
(() => {
  const packed = atob(document.currentScript?.dataset.page ?? "");
  const bytes = Uint8Array.from(packed, (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const page = new Response(stream).text();

  // A browser looks for the address's own line only once, and the line was not there then.
  function findTarget() {
    if (location.hash) location.replace(location.href);
  }

  addEventListener("load", async () => {
    const html = await page;
    document.open();
    addEventListener("DOMContentLoaded", findTarget);
    document.write(html);
    document.close();
  });
})();
