// The gallery: a card for each world, with its presets and the ways to start it.

import { openRun } from "./address.js";
import { once } from "./clicks.js";
import { fetchData } from "./connection.js";
import { byId, element, fill, refill, say, segments } from "./dom.js";
import { presetName, presetNames } from "./labels.js";
import { on, state } from "./state.js";

/** @import { Card } from "./types.js" */

const USUAL = "The world with its usual settings.";

/** The preset that a person has chosen on each card. @type {Map<string, string | null>} */
const chosen = new Map();

/**
 * The preset of the run that was watched last, or else the first on offer, until a person chooses another.
 * @param {Card} world
 */
function firstChoice(world) {
  const names = presetNames(world);
  const wishes = [chosen.get(world.name), world.latest[0]?.preset];
  const wish = wishes.find((name) => name !== undefined && names.includes(name));
  return wish === undefined ? names[0] : wish;
}

/** @param {Card} world */
function card(world) {
  const description = element("p");
  const starts = element("div", { class: "starts row" });
  const more = element("p", { class: "more" });
  const command = element("code");
  const origin = element("details", {}, element("summary", {}, "Where the evolved genes come from"), command);

  /** @param {string | null} preset */
  function offer(preset) {
    const about = world.presets.find(({ name }) => name === preset);
    const latest = world.latest.find((run) => run.preset === preset);
    /** @type {(start: string, label: string, isFirst: boolean) => HTMLElement} */
    const starter = (start, label, isFirst) => {
      const onclick = once(() => openRun({ world: world.name, start, preset }));
      return element("button", { class: isFirst ? "primary" : "outlined", onclick }, label);
    };
    const evolved = starter("evolved", "Start evolved", false);
    if (about?.fits_genes === false) {
      Object.assign(evolved, { disabled: true, title: "This preset has other genes than those that ship." });
    }
    const hasGenes = world.has_genes || about?.fits_genes;
    say(description, about?.description ?? USUAL);
    const anew = starter("anew", "Start anew", !latest);
    fill(starts, latest && starter("continue", "Continue", true), anew, hasGenes && evolved);
    const { evolved_by: madeBy } = about ?? world;
    origin.hidden = !madeBy;
    say(command, madeBy ?? "");
    const href = `#${new URLSearchParams({ new: world.name, preset: preset ?? "" })}`;
    fill(
      more,
      element("a", { href }, "Seed and settings…"),
      latest && element("span", {}, `Continues ${latest.name}`),
    );
  }

  const first = firstChoice(world);
  const choices = segments(
    presetNames(world).map((name) => [name, presetName(name)]),
    first,
    (choice) => {
      chosen.set(world.name, choice);
      offer(choice);
    },
  );
  offer(first);
  const presetRow = element("div", { class: "row", role: "group", "aria-label": "Presets" }, ...choices);
  return element(
    "article",
    { class: "card", "data-world": world.name },
    world.has_picture
      ? element("img", { class: "picture", src: `api/pictures/${encodeURIComponent(world.name)}`, alt: "" })
      : element("div", { class: "picture" }, element("img", { src: "static/mark.svg", alt: "" })),
    element("div", { class: "about" }, element("h2", {}, world.title), element("p", {}, world.description)),
    element("div", { class: "presets" }, presetRow, description),
    starts,
    element("div", { class: "origin" }, more, origin),
  );
}

on(["screen", "connected", "library"], async () => {
  if (state.screen !== "worlds") return;
  /** @type {Card[] | undefined} */
  const worlds = await fetchData("api/gallery");
  if (worlds) refill(byId("cards"), worlds, () => worlds.map(card));
});
