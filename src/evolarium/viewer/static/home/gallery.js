// The gallery: a card for each world, with its presets and the ways to start it.

import { openRun } from "../core/address.js";
import { once } from "../core/clicks.js";
import { byId, element, presetName, refill, say, segments } from "../core/dom.js";
import { whileAtHome } from "./home.js";
import { changedWords, presetChanges, variations } from "../core/labels.js";
import { on } from "../core/state.js";
import { loadPicture } from "../core/transport.js";

/** @import { Card, Label } from "../core/types.js" */

const USUAL = "The world with its usual settings. Each preset starts from these.";

/** The preset that a person has chosen on each card. @type {Map<string, string | null>} */
const chosen = new Map();
/** For each card on show, how to tell it which runs can be continued. @type {Map<string, (runs: Label[]) => void>} */
const updaters = new Map();

/**
 * The preset of the run that was watched last, or else the featured one, until a person chooses another.
 * @param {Card} world
 */
function firstChoice(world) {
  const names = [null, ...variations(world)];
  const wishes = [chosen.get(world.name), world.latest[0]?.preset];
  const wish = wishes.find((name) => name !== undefined && names.includes(name));
  return wish === undefined ? (world.presets.find(({ featured }) => featured)?.name ?? null) : wish;
}

/**
 * Its buttons are made once, so that none is replaced under a finger.
 * @param {Card} world
 */
function card(world) {
  let preset = firstChoice(world);
  let latestRuns = world.latest;

  /** @type {(start: string, label: string) => HTMLButtonElement} */
  const starter = (start, label) => {
    const onclick = once(() => openRun({ world: world.name, start, preset }));
    return element("button", { class: "outlined", onclick }, label);
  };
  const resume = starter("continue", "Continue");
  const anew = starter("anew", "Start anew");
  const evolved = starter("evolved", "Start evolved");
  const starts = element("div", { class: "starts row" });
  const description = element("p");
  const changes = element("div");
  const settings = element("a", {}, "Seed and settings…");
  const continues = element("span");
  const command = element("code");
  const origin = element("details", {}, element("summary", {}, "Where the evolved genes come from"), command);
  resume.className = "primary";

  function offer() {
    const about = world.presets.find(({ name }) => name === preset);
    const latest = latestRuns.find((run) => run.preset === preset);
    const hasGenes = Boolean(world.has_genes || about?.fits_genes);
    say(description, about?.description ?? USUAL);
    refill(changes, preset, () => [about && presetChanges(about)]);
    refill(starts, [Boolean(latest), hasGenes], () => [latest && resume, anew, hasGenes && evolved]);
    anew.className = latest ? "outlined" : "primary";
    evolved.disabled = about?.fits_genes === false;
    evolved.title = evolved.disabled ? "This preset has other genes than those that ship." : "";
    settings.href = `#${new URLSearchParams({ new: world.name, preset: preset ?? "" })}`;
    say(continues, latest ? [`Continues ${latest.name}`, ...changedWords(latest)].join(" · ") : "");
    const { evolved_by: madeBy } = about ?? world;
    origin.hidden = !madeBy;
    say(command, madeBy ?? "");
  }

  updaters.set(world.name, (runs) => {
    latestRuns = runs;
    offer();
  });
  const [usual, ...others] = segments(
    [null, ...variations(world)].map((name) => [name, presetName(name)]),
    preset,
    (choice) => {
      chosen.set(world.name, (preset = choice));
      offer();
    },
  );
  const choices = element(
    "div",
    { role: "group", "aria-label": "Presets" },
    element("div", { class: "row" }, usual, others.length > 0 && element("small", {}, "or a variation on it:")),
    others.length > 0 && element("div", { class: "row variations" }, ...others),
  );
  return element(
    "article",
    { class: "card", "data-world": world.name },
    world.has_picture
      ? loadPicture(element("img", { class: "picture", alt: "" }), `api/pictures/${encodeURIComponent(world.name)}`)
      : element("div", { class: "picture" }, element("img", { src: "static/mark.svg", alt: "" })),
    element("div", { class: "about" }, element("h2", {}, world.title), element("p", {}, world.description)),
    element("div", { class: "presets" }, choices),
    starts,
    // Below the buttons, which then stay in place whichever preset is chosen.
    element("div", { class: "presets" }, description, changes),
    element("div", { class: "origin" }, element("p", { class: "more" }, settings, continues), origin),
  );
}

// Cards that are out of date must not be on show while the new ones are on their way.
on(["screen"], () => refill(byId("cards"), null, () => []));

whileAtHome("worlds", "api/gallery", (/** @type {Card[]} */ worlds) => {
  const withoutRuns = worlds.map((world) => ({ ...world, latest: null }));
  refill(byId("cards"), withoutRuns, () => worlds.map(card));
  for (const { name, latest } of worlds) updaters.get(name)?.(latest);
});
