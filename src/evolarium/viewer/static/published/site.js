// What a published folder adds to the page: the way to its lessons, and being kept for offline use.

import { byId, element } from "../core/dom.js";
import { announce } from "../core/messages.js";
import { room } from "./room.js";

const { lessons, serviceWorker } = evolariumRuntime.manifest;

if (lessons) {
  // A lesson's links open in the tab of this name, so that they need not start another laboratory.
  window.name = "laboratory";
  byId("home").querySelector("nav")?.append(element("a", { href: lessons, target: "lessons" }, "Lessons"));
}

/** @param {string} script */
async function keepOffline(script) {
  await room; // By now the parts are in the browser's cache, and need not be downloaded twice.
  const { installing, active } = await navigator.serviceWorker.register(script);
  if (active || !installing) return;
  installing.onstatechange = () => {
    if (installing.state === "activated") announce("From now on, this site also opens offline in this browser.", false);
  };
}

// A browser allows it only over https or from this computer, and not always then.
if (serviceWorker) keepOffline(serviceWorker).catch(() => {});
