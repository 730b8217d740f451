// The page's address names the screen, the run and the view of it, so Back, reload and bookmarks work:
// #worlds, #new=fishtank, #runs, #run=fishtank-7&drawer=charts, #run=fishtank-7&beside=fishtank-7-2.
// A link such as #start=fishtank&seed=7 starts a run, whose own address then takes its place.

import { connect, isWaiting, send } from "./connection.js";
import { byId, say } from "./dom.js";
import { camera, redraw } from "../canvas/stage.js";
import { showsTwoRuns, on, state, update } from "./state.js";

/** A browser allows only so many changes of address a minute. */
const CAMERA_MILLISECONDS = 400;
const HOME_SCREENS = /** @type {const} */ (["worlds", "new", "runs"]);
const VIEW_KEYS = ["drawer", "camera", "inspect", "ancestors", "design"];
/** Longer than any link that the room takes, and shorter than a message that would close the connection. */
const LONGEST_LINK_SENT = 8100;

/** The run on show when the address and the page last agreed. @type {string | undefined} */
let settled;
let cameraTimer = 0;
/** The following of a link that has not been answered yet. @type {string | undefined} */
let awaitedVisit;

export function readAddress() {
  return new URLSearchParams(location.hash.slice(1));
}

/**
 * @param {string} run
 * @param {string} [beside]
 */
export function addressOf(run, beside) {
  return `#${new URLSearchParams(beside ? { run, beside } : { run })}`;
}

export function addressOnShow() {
  return addressOf(state.labels[0].id, state.labels[1]?.id);
}

/** @param {URLSearchParams} place */
function isOnShow(place) {
  const [first, second] = state.labels;
  return Boolean(state.run) && place.get("run") === first?.id && place.get("beside") === (second?.id ?? null);
}

/**
 * @param {string} address
 * @param {boolean} isInstead Whether it takes the place of the present one in the browser's history.
 */
export function go(address, isInstead = false) {
  history[isInstead ? "replaceState" : "pushState"](null, "", address);
  arrive();
}

/**
 * Have the server open a run, and go to it. Tells whether it did.
 * @param {Record<string, unknown>} fields Those of the message `open`.
 */
export async function openRun(fields) {
  const isOpen = await send("open", fields);
  if (isOpen && !isOnShow(readAddress())) go(addressOnShow());
  return isOpen;
}

/** Make the page what the address says. */
function arrive() {
  const place = readAddress();
  const screen = HOME_SCREENS.find((name) => place.has(name));
  byId("link-refusal").hidden = true;
  if (place.has("start")) {
    followLink(place);
  } else if (screen) {
    update({ screen });
    dispatchEvent(new Event("arrive"));
  } else if (isOnShow(place)) {
    const isAnother = settled !== state.run?.id;
    settled = state.run?.id;
    if (isAnother || VIEW_KEYS.some((key) => place.has(key))) restoreView(place);
    update({ screen: "run" });
    keepView();
  } else if (place.has("run")) {
    visit(place);
  } else if (state.run !== undefined) {
    go(state.run ? addressOnShow() : "#worlds", true);
  }
}

/** @param {URLSearchParams} place */
async function followLink(place) {
  // The browser keeps this with the address, so that a reload or Back leads to the same run.
  const visit = history.state?.visit ?? crypto.getRandomValues(new Uint32Array(4)).join("-");
  history.replaceState({ visit }, "");
  if (!state.connected || awaitedVisit === visit) return;
  const view = new URLSearchParams([...place].filter(([key]) => VIEW_KEYS.includes(key)));
  const parts = location.hash.slice(1).split("&");
  const link = parts.filter((part) => !VIEW_KEYS.includes(part.split("=")[0])).join("&");
  awaitedVisit = visit;
  const isOpen = await send("follow_link", { link: link.slice(0, LONGEST_LINK_SENT), visit });
  if (awaitedVisit === visit) awaitedVisit = undefined;
  if (history.state?.visit !== visit || !state.connected) return;
  if (isOpen) {
    go([addressOnShow(), `${view}`].filter(Boolean).join("&"), true);
  } else {
    // The address stays, to be mended.
    say(byId("link-refusal"), `This link cannot be opened. ${state.refusal?.text}`);
    byId("link-refusal").hidden = false;
    update({ screen: "worlds" });
  }
}

/** Whether the next answer is to a link, whose refusal stays on the screen. */
export function isFollowingLink() {
  return awaitedVisit !== undefined && awaitedVisit === history.state?.visit;
}

/** @param {URLSearchParams} place */
function visit(place) {
  send("visit", { run: place.get("run"), beside: place.get("beside"), tick: wholeNumber(place.get("tick")) });
}

/** @param {string | null} text */
function wholeNumber(text) {
  return text && /^\d{1,15}$/.test(text) ? Number(text) : null;
}

/** @param {URLSearchParams} place */
function restoreView(place) {
  const [x, y, zoom] = (place.get("camera") ?? "").split("_").map(Number);
  camera.restore([x, y, zoom].every((value) => Math.abs(value) < 1e9) && zoom > 1e-6 ? { x, y, zoom } : null);
  const offered = document.querySelectorAll(`#rail [aria-controls]${showsTwoRuns() ? ":not([data-one-run])" : ""}`);
  const drawers = [...offered].map((button) => button.getAttribute("aria-controls"));
  // Charts are half of a comparison, where there is room for them.
  const wanted =
    place.get("drawer") ?? (showsTwoRuns() && !place.has("tick") && innerWidth > 600 ? "charts" : null);
  const inspected = wholeNumber(place.get("inspect"));
  const following = inspected !== null && place.has("follow") && !camera.isFitted;
  const [traced, designed] = ["ancestors", "design"].map((key) => wholeNumber(place.get(key)));
  update({ drawer: drawers.includes(wanted) ? wanted : null, inspected, following, traced, designed });
  redraw();
}

function keepView() {
  if (state.screen !== "run" || settled !== state.run?.id || !isOnShow(readAddress())) return;
  const place = new URLSearchParams(addressOnShow().slice(1));
  const { x, y, zoom } = camera.aim;
  const aim = [...(state.following ? [0, 0] : [x, y]), zoom].map((value) => Number(value.toPrecision(6)));
  const { drawer, inspected, following, status } = state;
  if (drawer) place.set("drawer", drawer);
  if (!camera.isFitted) place.set("camera", aim.join("_"));
  if (inspected !== null) place.set("inspect", `${inspected}`);
  if (following) place.set("follow", "1");
  if (state.traced !== null) place.set("ancestors", `${state.traced}`);
  if (state.designed !== null) place.set("design", `${state.designed}`);
  // A run keeps its own tick. A comparison is kept nowhere else.
  if (showsTwoRuns()) place.set("tick", `${status?.skipping_to ?? status?.tick}`);
  if (location.hash !== `#${place}`) history.replaceState(null, "", `#${place}`);
}

/** The server has answered, or has changed the run of its own accord. */
function reconcile() {
  const place = readAddress();
  if (place.has("start") || HOME_SCREENS.some((name) => place.has(name))) return;
  if (!place.has("run") || isOnShow(place)) {
    if (state.screen !== "run" || settled !== state.run?.id) arrive();
  } else if (!isWaiting()) {
    const hasMoved = state.run && state.screen === "run" && settled !== state.run.id;
    go(hasMoved ? addressOnShow() : "#runs", !hasMoved);
  }
}

/** Which run a new connection asks for. With none, the server chooses. */
function wantedRun() {
  const place = readAddress();
  const willSay = place.has("beside") || place.has("start");
  const run = willSay ? "" : (place.get("run") ?? (showsTwoRuns() ? "" : state.run?.id));
  return /** @type {Record<string, string>} */ (run === undefined ? {} : { run });
}

export function begin() {
  // The token is in a cookie by now, and need not show on a projector.
  history.replaceState(history.state, "", location.pathname + location.hash);
  addEventListener("popstate", arrive);
  addEventListener("look", () => {
    clearTimeout(cameraTimer);
    cameraTimer = setTimeout(keepView, CAMERA_MILLISECONDS);
  });
  on(["run"], () => update({ drawing: true }));
  on(["run", "answered"], reconcile);
  on(["drawer", "inspected", "following", "traced", "designed"], keepView);
  on(["status"], () => showsTwoRuns() && state.status?.paused && keepView());
  on(["connected"], () => {
    const place = readAddress();
    if (!state.connected) keepView();
    else if (place.has("start")) followLink(place);
    else if (place.has("beside")) visit(place);
  });
  if (!readAddress().has("run")) arrive();
  connect(wantedRun);
}
