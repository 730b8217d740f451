// In the Save drawer, what lets two people have the same world: Copy link, and the digest.

import { fetchData, ofRun, request } from "../core/connection.js";
import { byId, element, fill, format, inputById, say } from "../core/dom.js";
import { downloadRun, withSpinner } from "../core/files.js";
import { isStill, on, state } from "../core/state.js";

/** Enough to compare by eye. */
const BOLD_DIGITS = 12;
const linkField = inputById("link-text");

/** It changes whenever the world on show does. */
function moment() {
  return `${state.run?.id} ${state.status?.tick} ${state.status?.changes}`;
}

/** A classroom's teacher has an address that pupils cannot open. */
function addressForOthers() {
  const page = location.href.split("#")[0];
  return state.lesson ? new URL("../room/", page).href : page;
}

function whereItOpens() {
  const isOnThisComputer = ["", "localhost", "127.0.0.1", "[::1]"].includes(location.hostname);
  return isOnThisComputer ? " The address before the # works only on this computer." : "";
}

/**
 * Tells whether it did. A page that came over plain http has no clipboard.
 * @param {string} text
 */
async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    return false;
  }
}

async function copyLink() {
  const response = await request(ofRun("api/link"));
  if (!response) return;
  /** @type {{ tick: number, link?: string, why_not?: string }} */
  const { tick, link, why_not } = await response.json();
  linkField.hidden = !link;
  byId("link-file").hidden = Boolean(link);
  if (link) {
    linkField.value = `${addressForOthers()}#${link}`;
    const verb = (await copy(linkField.value)) ? "Copied." : "Copy it from here.";
    say(byId("link-note"), `${verb} It leads to tick ${format(tick)}.${whereItOpens()}`);
  } else {
    say(byId("link-note"), `A link cannot hold this run. ${why_not} Send its file instead.`);
  }
  byId("link-result").hidden = false;
  if (link) linkField.select();
}

byId("copy-link").onclick = () => withSpinner(byId("copy-link"), copyLink);
byId("link-file").onclick = () => downloadRun(byId("link-file"), state.labels[0]);
on(["run", "drawer"], () => (byId("link-result").hidden = true));

/** The moment whose digest is on show, or has been asked for. */
let digested = "";

async function showDigest() {
  const wanted = state.drawer === "save" && state.connected && isStill() ? moment() : "";
  if (wanted && wanted === digested) return;
  digested = wanted;
  say(byId("digest-label"), "Digest");
  fill(byId("digest"));
  say(byId("digest-note"), wanted ? "" : "Pause to see it. Two people with the same digest have the same world.");
  /** @type {{ tick: number, digest: string } | undefined} */
  const answer = wanted ? await fetchData(ofRun("api/digest")) : undefined;
  if (!answer || wanted !== digested) return;
  const { tick, digest } = answer;
  say(byId("digest-label"), `Digest at tick ${format(tick)}`);
  fill(byId("digest"), element("b", {}, digest.slice(0, BOLD_DIGITS)), digest.slice(BOLD_DIGITS));
  const selection = state.status?.selected === null ? "" : " It leaves out who is selected.";
  say(byId("digest-note"), `Two people with the same digest have the same world.${selection}`);
}

on(["drawer", "status", "run", "connected"], showDigest);
