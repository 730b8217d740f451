// A published page: the viewer, with notes on what is different here.

import "../main.js";
import "./site.js";
import { byId, element, refill, say } from "../core/dom.js";
import { downloadRun } from "../core/files.js";
import { announce } from "../core/messages.js";
import { on, showsTwoRuns, state } from "../core/state.js";
import { expectJob } from "./jobs.js";

const STORAGE_NOTES = {
  refused: "This browser is not keeping your runs, so they last only until this tab closes or reloads.",
  full: "This browser's storage is full, so what happens now is not being kept. Deleting runs for good makes room.",
  failed: "Saving has failed, perhaps for lack of memory, so what happens now is not being kept.",
  newer: "The runs in this browser were kept by a newer Evolarium. This page leaves them alone, and keeps none.",
};
const NO_REPORT =
  "A report needs the installed Evolarium. Download The run, and give that file to: evolarium report FILE.evo";

const notes = element("div", { id: "published-notes" });

function storageNote() {
  if (state.storage === "kept") return null;
  const [label] = state.labels;
  const download = element("button", { class: "primary", onclick: () => downloadRun(download, label) }, "Download this run");
  const offer = state.screen === "run" ? !showsTwoRuns() && download : state.screen !== "runs" && toRuns();
  return element("div", { id: "unkept", class: "strip", role: "alert" }, element("span", {}, STORAGE_NOTES[state.storage]), offer);
}

function toRuns() {
  return element("a", { class: "button primary", href: "#runs" }, "Download runs");
}

on(["storage", "screen", "run", "labels", "plain_kernels"], () => {
  const history = state.screen === "run" ? [state.run?.other_history, state.plain_kernels].filter(Boolean).join(" ") : "";
  const strips = byId(state.screen === "run" ? "strips" : "home-strips");
  if (notes.parentElement !== strips) strips.append(notes);
  refill(notes, [state.storage, state.screen, state.labels, history], () => [
    storageNote(),
    history !== "" && element("div", { id: "other-history", class: "strip" }, element("span", {}, history)),
  ]);
});

addEventListener("beforeunload", (event) => {
  if (state.storage !== "kept" && state.run) event.preventDefault();
});

on(["drawer"], () => state.drawer === "verdict" && expectJob());

const report = byId("save-report");
report.onclick = () => announce(NO_REPORT, true);
report.querySelector("span")?.lastChild?.replaceWith("Made from the run's file, by the installed Evolarium");
say(
  byId("how-it-is-saved"),
  "It saves itself in this browser as it goes. A browser may clear its storage, so download a run that matters.",
);
