// New run: a world with a preset, a seed, a name and any of its settings.

import { go, openRun, readAddress } from "./address.js";
import { once } from "./clicks.js";
import { fetchData } from "./connection.js";
import { Controls } from "./controls.js";
import { byId, changeWords, element, fill, inputById, say } from "./dom.js";
import { presetName, presetNames } from "./labels.js";
import { on, state } from "./state.js";

/** @import { Card, Parameter, Value } from "./types.js" */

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
  const presets = presetNames(world).map((name) => name ?? "");
  const kept = !place.get("new") && world.name === shown.world;
  const named = kept ? shown.preset : (place.get("preset") ?? presets[0]);
  const preset = world.presets.find(({ name }) => name === named);
  const query = new URLSearchParams(preset ? { preset: preset.name } : {});
  const settings = await fetchData(`api/settings/${encodeURIComponent(world.name)}?${query}`);
  if (!settings || address !== location.hash) return;

  fill(worldField, ...worlds.map(({ name, title }) => element("option", { value: name }, title)));
  fill(presetField, ...presets.map((name) => element("option", { value: name }, presetName(name))));
  if (world.name !== shown.world) changes = {};
  shown = { world: (worldField.value = world.name), preset: (presetField.value = preset?.name ?? "") };
  say(byId("new-description"), preset?.description ?? world.description);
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

byId("new-start").onclick = once(() =>
  openRun({
    world: shown.world,
    preset: shown.preset || null,
    start: evolved.checked ? "evolved" : "anew",
    seed: inputById("new-seed").value.trim() || null,
    name: inputById("new-name").value,
    paused: inputById("new-paused").checked,
    params: changes,
  }),
);

addEventListener("arrive", show);
on(["connected", "library"], show);
