// Applies the reader's language and theme before anything is painted, so that neither flashes.
// The page's program reads them from <html>, and stores a change under the same keys.
"use strict";

{
  /**
   * @param {string} key
   * @returns {string | null}
   */
  const stored = (key) => {
    try {
      return JSON.parse(localStorage.getItem(key));
    } catch {
      return null; // storage is forbidden, or holds something else
    }
  };
  const html = document.documentElement;
  html.dataset.theme = stored("glasslog.theme") ?? "system";
  if (/^zh/i.test(stored("glasslog.language") ?? navigator.language)) {
    html.lang = "zh-CN";
    document.title = document.querySelector("title").dataset.chinese;
  }
}
