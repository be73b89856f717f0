// Keeps a page of the console up to date. The server draws everything: this asks for the page
// again, and changes only what differs, so that the focus, a selection and typed text stay.
"use strict";

{
  const html = document.documentElement;
  const CARD_INSET = 2 * (14 + 1); // padding and border, as in the course's stage.css
  const PATIENCE_MS = 20000;
  const RESIZE_REST_MS = 150;
  const RULER_KEYS = ["Home", "End", "PageUp", "PageDown", "+", "=", "-"];

  let paused = false;
  let timer = 0;
  /** Drawings take turns, since each starts from the address that the one before has left. */
  let drawing = Promise.resolve();

  /**
   * The course keeps the same choices under the same keys.
   * @param {string} name
   * @param {string} [value] to store
   * @returns {string | null}
   */
  const preference = (name, value) => {
    try {
      if (value) {
        localStorage.setItem(`glasslog.${name}`, JSON.stringify(value));
      }
      return JSON.parse(localStorage.getItem(`glasslog.${name}`));
    } catch {
      return null; // storage is forbidden, or holds something else
    }
  };

  /**
   * Tells the server what it needs in order to draw a page right the first time.
   * @param {string} name
   * @param {string | number} value
   */
  const tell = (name, value) => {
    document.cookie = `glasslog-${name}=${encodeURIComponent(value)}; Path=/console; Max-Age=31536000; SameSite=Lax`;
  };

  /**
   * @param {Element} old
   * @param {Element} fresh
   */
  const morph = (old, fresh) => {
    for (const { name } of [...old.attributes]) {
      if (!fresh.hasAttribute(name)) {
        old.removeAttribute(name);
      }
    }
    for (const { name, value } of fresh.attributes) {
      if (old.getAttribute(name) !== value) {
        old.setAttribute(name, value);
      }
    }
    if (old.matches("[type=range]:not(:active)")) {
      old.value = fresh.getAttribute("value");
    }
    const ids = new Set([...fresh.children].map((child) => child.id));
    [...old.children].filter((child) => child.id && !ids.has(child.id)).forEach((child) => child.remove());
    let next = old.firstChild;
    for (const node of [...fresh.childNodes]) {
      const twin = node.id ? [...old.children].find((child) => child.id === node.id) : next?.id ? null : next;
      if (twin?.nodeName !== node.nodeName) {
        old.insertBefore(node, next);
        continue;
      }
      if (twin === next) {
        next = next.nextSibling;
      } else {
        old.insertBefore(twin, next);
      }
      if (twin instanceof Element) {
        morph(twin, node);
      } else if (twin.data !== node.data) {
        twin.data = node.data;
      }
    }
    while (next?.nextSibling) {
      next.nextSibling.remove();
    }
    next?.remove();
  };

  /** @param {Document} fresh */
  const show = (fresh) => {
    const parts = [...document.querySelectorAll("[data-live]")].map((part) => [part, fresh.getElementById(part.id)]);
    if (fresh.documentElement.lang !== html.lang || parts.some(([, twin]) => !twin)) {
      html.lang = fresh.documentElement.lang;
      document.title = fresh.title;
      morph(document.querySelector(".page"), fresh.querySelector(".page"));
    } else {
      document.querySelector("main").dataset.address = fresh.querySelector("main").dataset.address;
      parts.forEach(([part, twin]) => morph(part, twin));
    }
    settle();
  };

  /** Brings the address and the header into line with the page. */
  const settle = () => {
    const { address } = document.querySelector("main").dataset;
    if (address !== location.pathname + location.search) {
      history.replaceState(null, "", address);
    }
    const pause = document.getElementById("pause");
    pause.setAttribute("aria-pressed", String(!paused));
    pause.hidden = !document.querySelector("[data-live]");
  };

  /**
   * @param {Record<string, string>} press a control of the stage, if one was pressed
   * @returns {Promise<void>}
   */
  const fetchAndShow = async (press) => {
    const stage = document.getElementById("stage");
    if (stage) {
      tell("width", stage.clientWidth - CARD_INSET);
    }
    const address = new URL(location.href);
    Object.entries(press).forEach(([name, value]) => address.searchParams.set(name, value));
    const response = await fetch(address, { signal: AbortSignal.timeout(PATIENCE_MS) });
    if (response.status === 401) {
      location.reload(); // which leads to the login
      return;
    }
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
    if (!fresh.querySelector("main.console")) {
      throw new Error(`HTTP ${response.status}`);
    }
    show(fresh);
  };

  /**
   * @param {Record<string, string>} [press]
   * @returns {Promise<void>}
   */
  const redraw = (press = {}) => {
    drawing = drawing.then(async () => {
      const began = performance.now();
      const answered = await fetchAndShow(press).then(() => true, () => false);
      document.getElementById("silent").hidden = answered;
      schedule(performance.now() - began);
    });
    return drawing;
  };

  /** @param {number} tookMs a slow page rests longer, up to a point */
  const schedule = (tookMs) => {
    clearTimeout(timer);
    if (!paused && !document.hidden && document.querySelector("[data-live]")) {
      timer = setTimeout(redraw, Math.max(Number(document.querySelector("main").dataset.every), Math.min(2 * tookMs, 5000)));
    }
  };

  /** @param {Element} control */
  const act = async (control) => {
    const { do: verb, on = "" } = control.dataset;
    const partition = control.closest("[data-partition]")?.dataset.partition ?? "";
    if (verb === "theme") {
      html.dataset.theme = on;
      preference("theme", on);
      document.querySelector(`.theme.${on}`).focus();
    } else if (verb === "pause") {
      paused = !paused;
      settle();
      schedule(0);
    } else if (verb === "speak") {
      preference("language", on);
      tell("language", on);
      await redraw();
    } else if (verb === "pick") {
      location.assign(`record?${new URLSearchParams({ in: partition, offset: on })}`);
    } else {
      await redraw({ do: verb, on, in: partition });
      if (verb === "open") {
        document.querySelector(`#stage [data-partition="${CSS.escape(on)}"]`)?.scrollIntoView({ block: "nearest" });
      }
    }
  };

  /** @param {HTMLElement} stage whose drawings are made for one width */
  const redrawOnResize = (stage) => {
    let width = 0;
    let resting = 0;
    new ResizeObserver(() => {
      if (stage.clientWidth !== width) {
        clearTimeout(resting);
        resting = setTimeout(redraw, width ? RESIZE_REST_MS : 0);
        width = stage.clientWidth;
      }
    }).observe(stage);
  };

  html.dataset.theme = ["light", "dark"].find((theme) => theme === preference("theme")) ?? "system";

  addEventListener("DOMContentLoaded", () => {
    settle();
    const follow = document.querySelector('[data-follow="true"]');
    if (follow) {
      location.replace(follow.href);
      return;
    }
    const language = preference("language") ?? html.lang;
    if (language !== html.lang) {
      tell("language", language);
      redraw();
    }
    const stage = document.getElementById("stage");
    if (stage) {
      redrawOnResize(stage);
    }
    schedule(0);
  });
  document.addEventListener("visibilitychange", () => schedule(0));
  addEventListener("click", ({ target }) => {
    const control = target.closest('[data-do]:not([aria-disabled="true"])');
    if (control) {
      act(control);
    }
  });
  addEventListener("change", ({ target }) => {
    if (target.matches("#stage [type=range]")) {
      redraw({ do: "slide", on: target.value, in: target.closest("[data-partition]").dataset.partition });
    }
  });
  addEventListener("keydown", (event) => {
    const { ruler } = event.target.dataset ?? {};
    if (ruler && RULER_KEYS.includes(event.key) && !event.ctrlKey && !event.metaKey && !event.altKey) {
      event.preventDefault();
      redraw({ do: "key", on: event.key, in: ruler });
    }
  });
  // A second click while a change is on its way must not make it twice.
  addEventListener("submit", (event) => {
    const form = event.target;
    if (form.method === "post" && "sent" in form.dataset) {
      event.preventDefault();
    }
    form.dataset.sent = "";
  });
  addEventListener("pageshow", () => document.querySelectorAll("[data-sent]").forEach((form) => delete form.dataset.sent));
}
