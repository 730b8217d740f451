// The gallery: a card for each world, with its presets and the ways to start it.

import { fetchData, send } from "./connection.js";
import { byId, element, heading, refill, say, segments } from "./dom.js";
import { camera } from "./stage.js";
import { on, state, update } from "./state.js";

/** @import { Card } from "./types.js" */

const USUAL = "The world with its usual settings.";

/** @param {Card} world */
function card(world) {
  /** @type {string | null} */
  let preset = null;
  const description = element("p", {}, USUAL);
  /** @type {[string | null, string][]} */
  const presets = [[null, "Default"]];
  for (const { name } of world.presets) presets.push([name, heading(name.replaceAll("-", " "))]);
  const choices = segments(presets, preset, (choice) => {
    preset = choice;
    const chosen = world.presets.find(({ name }) => name === choice);
    say(description, chosen?.description ?? USUAL);
    evolved.toggleAttribute("disabled", chosen?.fits_genes === false);
    evolved.title = chosen?.fits_genes === false ? "This preset has other genes than those that ship." : "";
    // A preset is for a new run, so it makes starting anew the first choice.
    resume.className = choice ? "outlined" : "primary";
    anew.className = choice || !world.can_continue ? "primary" : "outlined";
  });
  /** @type {(start: string, label: string, isFirst: boolean) => HTMLElement} */
  const starter = (start, label, isFirst) => {
    const open = () => {
      if (start === "continue" && state.run?.world === world.name) update({ gallery: false });
      else send("open", { world: world.name, start, preset: start === "continue" ? null : preset });
    };
    return element("button", { class: isFirst ? "primary" : "outlined", onclick: open }, label);
  };
  const resume = starter("continue", "Continue", true);
  const anew = starter("anew", "Start anew", !world.can_continue);
  const evolved = starter("evolved", "Start evolved", false);
  const origin = world.evolved_by && [
    element("summary", {}, "Where the evolved genes come from"),
    element("code", {}, world.evolved_by),
  ];
  const presetRow = element("div", { class: "row", role: "group", "aria-label": "Presets" }, ...choices);
  return element(
    "article",
    { class: "card", "data-world": world.name },
    world.has_picture
      ? element("img", { class: "picture", src: `/api/pictures/${encodeURIComponent(world.name)}`, alt: "" })
      : element("div", { class: "picture" }, element("img", { src: "/static/mark.svg", alt: "" })),
    element("div", { class: "about" }, element("h2", {}, world.title), element("p", {}, world.description)),
    element("div", { class: "presets" }, presetRow, description),
    element("div", { class: "starts row" }, world.can_continue && resume, anew, world.has_genes && evolved),
    element(origin ? "details" : "div", { class: "origin" }, ...(origin || [])),
  );
}

/** @type {string | undefined} */
let shownFolder;

on(["run"], () => {
  if (state.run?.folder !== shownFolder) camera.fit();
  shownFolder = state.run?.folder;
  update({ gallery: !state.run, frame: null });
});

on(["gallery", "run", "connected"], async () => {
  byId("gallery").hidden = !state.gallery;
  byId("laboratory").hidden = state.gallery || !state.run;
  byId("leave-gallery").hidden = !state.run;
  say(byId("leave-gallery"), `Back to ${state.run?.title}`);
  if (!state.gallery) return;
  /** @type {Card[] | undefined} */
  const worlds = await fetchData("/api/gallery");
  if (worlds) refill(byId("cards"), worlds, () => worlds.map(card));
});

byId("open-gallery").onclick = () => update({ gallery: true });
byId("leave-gallery").onclick = () => update({ gallery: false });
addEventListener("keydown", ({ key }) => key === "Escape" && state.run && update({ gallery: false }));
