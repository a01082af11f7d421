// Goes on to the page that a signpost names, unless it names several.
(() => {
  const [only, other] = document.querySelectorAll("#signpost a");
  if (only instanceof HTMLAnchorElement && !other) location.replace(only.href + location.hash);
})();
