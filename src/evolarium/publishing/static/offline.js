// The service worker of a published folder. It keeps one whole version, for when there is no network.
//
// Pages come from the host whenever it answers, so a new version shows at once. A page names its parts by their
// hashes, so it cannot get those of another version.

/**
 * @param {any} worker
 * @param {OfflineListing} listing
 */
function keepOffline(worker, { version, pages, parts }) {
  const SLOW_HOST_MILLISECONDS = 4000;
  const home = new URL(worker.registration.scope).pathname;
  // Other sites on this host have the same caches.
  const cachePrefix = `evolarium ${home} `;
  const ownCache = cachePrefix + version;

  /** Some hosts leave out the ending. @param {string} path */
  const pageKey = (path) => `./${path.replace(/(^|\/)index\.html$/, "$1").replace(/\.html$/, "")}`;
  const pageKeys = Object.keys(pages).map(pageKey);

  /** The oldest first. */
  async function cacheNames() {
    return (await caches.keys()).filter((name) => name.startsWith(cachePrefix));
  }

  /** It fails if the host has only some of this version. The browser tries again at the next visit. */
  async function install() {
    await caches.delete(ownCache);
    const cache = await caches.open(ownCache);
    try {
      for (const [file, integrity] of Object.entries(parts)) {
        await cache.put(file, (await caches.match(file)) ?? (await fetch(file, { integrity })));
      }
      // After the parts, so that a page which is kept can always start.
      for (const [file, seal] of Object.entries(pages)) {
        const text = await (await fetch(file, { cache: "no-cache" })).text();
        if (!text.includes(seal)) throw new Error(`${file} is of another version.`);
        await cache.put(pageKey(file), new Response(text, { headers: { "content-type": "text/html; charset=utf-8" } }));
      }
    } catch (error) {
      await caches.delete(ownCache);
      throw error;
    }
  }

  /** The browser waits with this until no tab needs an earlier version. */
  async function activate() {
    const names = await cacheNames();
    for (const name of names.slice(0, Math.max(0, names.indexOf(ownCache)))) await caches.delete(name);
    await worker.clients.claim();
  }

  /** @param {string} key */
  async function newestKept(key) {
    for (const cacheName of (await cacheNames()).reverse()) {
      const kept = await caches.match(key, { cacheName });
      if (kept) return kept;
    }
    return undefined;
  }

  /**
   * @param {Request} request
   * @param {string} key
   */
  async function page(request, key) {
    const fromHost = fetch(request, { cache: "no-cache" });
    const tooLate = new Promise((resolve) => setTimeout(resolve, SLOW_HOST_MILLISECONDS));
    const answer = await Promise.race([fromHost.catch(() => undefined), tooLate]);
    if (answer instanceof Response && answer.status < 500) return answer;
    return (await newestKept(key)) ?? fromHost;
  }

  worker.oninstall = (/** @type {any} */ event) => event.waitUntil(install());
  worker.onactivate = (/** @type {any} */ event) => event.waitUntil(activate());
  worker.onfetch = (/** @type {any} */ event) => {
    const { request } = event;
    const { origin, pathname } = new URL(request.url);
    if (request.method !== "GET" || origin !== location.origin || !pathname.startsWith(home)) return;
    const path = pathname.slice(home.length);
    if (request.mode === "navigate" && pageKeys.includes(pageKey(path))) {
      event.respondWith(page(request, pageKey(path)));
    } else if (path.startsWith("parts/")) {
      event.respondWith(caches.match(request).then((kept) => kept ?? fetch(request)));
    }
  };
}
