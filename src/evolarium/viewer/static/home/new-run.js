// New run: a world with a preset, a seed, a name and any of its settings.

import { go, openRun, readAddress } from "../core/address.js";
import { once } from "../core/clicks.js";
import { fetchData } from "../core/connection.js";
import { Controls } from "../core/controls.js";
import { byId, changeWords, element, fill, inputById, presetName, refill, say } from "../core/dom.js";
import { presetChanges, variations } from "../core/labels.js";
import { on, state } from "../core/state.js";

/** @import { Card, Parameter, Value } from "../core/types.js" */

const [worldField, presetField, evolved] = ["new-world", "new-preset", "new-evolved"].map(inputById);
/** As the preset has them. @type {Parameter[]} */
let parameters = [];
/** What the person has set, which outlasts a change of preset. @type {Record<string, Value>} */
let changes = {};
let shown = { world: "", preset: "" };

const controls = new Controls("setting", (key, value) => {
  changes[key] = value;
  if (`${value}` === `${parameters.find((parameter) => parameter.key === key)?.value}`) delete changes[key];
  showChanges();
});

function showChanges() {
  for (const { key, value } of parameters) controls.show(key, changes[key] ?? value);
  const words = changeWords(changes);
  say(byId("new-changes"), words && `Changed: ${words}`);
}

async function show() {
  if (state.screen !== "new") return;
  const address = location.hash;
  /** @type {Card[] | undefined} */
  const worlds = await fetchData("api/gallery");
  const place = readAddress();
  const wanted = place.get("new") || shown.world || state.run?.world;
  const world = worlds?.find(({ name }) => name === wanted) ?? worlds?.[0];
  if (!worlds || !world) return;
  const featured = world.presets.find((preset) => preset.featured)?.name;
  const kept = !place.get("new") && world.name === shown.world;
  const named = kept ? shown.preset : (place.get("preset") ?? featured);
  const preset = world.presets.find(({ name }) => name === named);
  const query = new URLSearchParams(preset ? { preset: preset.name } : {});
  const settings = await fetchData(`api/settings/${encodeURIComponent(world.name)}?${query}`);
  if (!settings || address !== location.hash) return;

  /** @type {(value: string, label?: string) => HTMLElement} */
  const option = (value, label = presetName(value)) => element("option", { value }, label);
  const titles = worlds.map(({ name, title }) => [name, title]);
  const others = variations(world);
  refill(worldField, titles, () => titles.map(([name, title]) => option(name, title)));
  refill(presetField, others, () => [
    option(""),
    others.length > 0 && element("optgroup", { label: "Variations on Default" }, ...others.map((name) => option(name))),
  ]);
  if (world.name !== shown.world) changes = {};
  shown = { world: (worldField.value = world.name), preset: (presetField.value = preset?.name ?? "") };
  say(byId("new-description"), preset?.description ?? world.description);
  refill(byId("new-preset-changes"), preset ?? null, () => [preset && presetChanges(preset)]);
  byId("new-evolved-row").hidden = !(preset ? preset.fits_genes : world.has_genes);
  evolved.checked &&= !byId("new-evolved-row").hidden;
  if (JSON.stringify(settings) !== JSON.stringify(parameters)) {
    fill(byId("new-settings"), ...controls.build((parameters = settings)));
  }
  showChanges();
}

/** @param {Record<string, string>} place */
const choose = (place) => go(`#${new URLSearchParams(place)}`, true);
worldField.onchange = () => choose({ new: worldField.value });
presetField.onchange = () => choose({ new: worldField.value, preset: presetField.value });

byId("new-start").onclick = once(async () => {
  const isStarted = await openRun({
    world: shown.world,
    preset: shown.preset || null,
    start: evolved.checked ? "evolved" : "anew",
    seed: inputById("new-seed").value.trim() || null,
    name: inputById("new-name").value,
    paused: inputById("new-paused").checked,
    params: changes,
  });
  // The seed and the settings stay, for a control run. The name belongs to this one.
  if (isStarted) inputById("new-name").value = "";
});

addEventListener("arrive", show);
on(["connected", "library"], show);
