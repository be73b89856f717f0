// The service worker. It keeps one whole build of the site, for when the network fails.
//
// A page names its assets by their content, so whichever page the reader gets, the files that
// follow are that page's own. Pages come from the network first: an update needs no second load.
"use strict";

/**
 * @typedef {object} Build
 * @property {string} version
 * @property {string} base
 * @property {string[]} pages
 * @property {Record<string, string>} assets each one's address and integrity hash
 */

/** How long a page may take to come from the network before the kept one is shown. */
const PATIENCE_MS = 2000;

/**
 * Keeps all of a build or nothing. The browser tries again at the next visit.
 * @param {Build} build
 * @param {string} name the cache's
 * @returns {Promise<void>}
 */
async function keep(build, name) {
  const assets = Object.entries(build.assets).map(async ([address, integrity]) => {
    return [address, (await caches.match(address)) ?? (await fetch(address, { integrity }))];
  });
  const pages = build.pages.map(async (address) => {
    const response = await fetch(address, { cache: "no-cache" });
    if (!(await response.clone().text()).includes(`data-build="${build.version}"`)) {
      throw new Error(`${address} belongs to another build`);
    }
    return [address, response];
  });
  const files = await Promise.all([...assets, ...pages]);
  const cache = await caches.open(name);
  await Promise.all(files.map(([address, response]) => cache.put(address, response)));
}

/**
 * Spares the build before this one, whose page may still be loading in some tab.
 * @param {string} prefix of this site's caches
 * @param {string} name the one in use
 * @returns {Promise<void>}
 */
async function forgetOldBuilds(prefix, name) {
  const old = (await caches.keys()).filter((other) => other.startsWith(prefix) && other !== name);
  await Promise.all(old.slice(0, -1).map((other) => caches.delete(other)));
}

/**
 * @param {Request} request
 * @param {Response | undefined} kept
 * @returns {Promise<Response>}
 */
function freshPage(request, kept) {
  const fresh = fetch(request, { cache: "no-cache" });
  if (!kept) {
    return fresh;
  }
  return Promise.race([
    fresh.then((response) => (response.status < 500 ? response : kept), () => kept),
    new Promise((resolve) => setTimeout(resolve, PATIENCE_MS, kept)),
  ]);
}

/** @param {Build} build */
function serve(build) {
  const prefix = `glasslog ${build.base} `;
  const cacheName = prefix + build.version;
  self.addEventListener("install", (event) => event.waitUntil(keep(build, cacheName).then(() => self.skipWaiting())));
  self.addEventListener("activate", (event) => event.waitUntil(forgetOldBuilds(prefix, cacheName).then(() => self.clients.claim())));
  self.addEventListener("fetch", (event) => {
    const { request } = event;
    const path = new URL(request.url).pathname.replace(/index\.html$/, "");
    if (request.method !== "GET") {
      return;
    }
    if (request.mode === "navigate" && build.pages.includes(path)) {
      event.respondWith(caches.match(path, { cacheName, ignoreVary: true }).then((kept) => freshPage(request, kept)));
    } else if (path.startsWith(`${build.base}assets/`)) {
      event.respondWith(caches.match(path, { ignoreVary: true }).then((kept) => kept ?? fetch(request)));
    }
  });
}
