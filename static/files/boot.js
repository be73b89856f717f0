// Fetches the lessons and the engine, and starts the engine, which then draws the page.
// The engine is stored gzipped and unpacked here, so a plain file server sends it compressed.
"use strict";

/**
 * @param {string} url
 * @returns {Promise<Response>}
 */
async function download(url) {
  const response = await fetch(url);
  if (!response.ok) {
    throw new Error(`${url}: HTTP ${response.status}`);
  }
  return response;
}

/**
 * @param {string} url of gzipped JSON, a value a line
 * @returns {Promise<string[]>}
 */
async function unpackLines(url) {
  const text = await new Response((await download(url)).body.pipeThrough(new DecompressionStream("gzip"))).text();
  return text.split("\n");
}

/**
 * Shows how many of the compressed bytes have come.
 * @param {string} url
 * @returns {Promise<Response>}
 */
async function unpack(url) {
  const progress = document.getElementById("download");
  const megabytes = (/** @type {number} */ bytes) => (bytes / 1e6).toFixed(1);
  const counter = new TransformStream({
    transform(chunk, controller) {
      progress.value += chunk.byteLength;
      document.getElementById("downloaded").textContent = `${megabytes(progress.value)} / ${megabytes(progress.max)} MB`;
      controller.enqueue(chunk);
    },
  });
  const wasm = (await download(url)).body.pipeThrough(counter).pipeThrough(new DecompressionStream("gzip"));
  return new Response(wasm, { headers: { "Content-Type": "application/wasm" } });
}

/** Escapes each stray % in a damaged link, which Go would not take for an address at all. */
function mendFragment() {
  const mended = location.hash.replace(/%(?![0-9a-f]{2})/gi, "%25");
  if (mended !== location.hash) {
    history.replaceState(null, "", mended);
  }
}

/** @returns {Promise<void>} */
async function boot() {
  mendFragment();
  addEventListener("popstate", mendFragment);
  const { base, engine, lessons } = document.documentElement.dataset;
  const go = new Go();
  const [wasm, lines] = await Promise.all([
    WebAssembly.instantiateStreaming(unpack(engine), go.importObject),
    unpackLines(lessons),
  ]);
  window.glasslog = { base, lessons: lines };
  // Only now, so that the service worker finds the engine in the browser's cache. There is none over plain HTTP, but on localhost.
  navigator.serviceWorker?.register(`${base}offline.js`).catch((error) => console.warn("The site will not work offline:", error));
  await go.run(wasm.instance);
  throw new Error("the page's program has stopped; the browser's console says why");
}

boot().catch((error) => {
  document.getElementById("failure-cause").textContent = String(error);
  document.getElementById("failure").hidden = false;
});
