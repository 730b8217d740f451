// Runs: every run in the library, to open, compare, rename, download, delete and restore.

import { addressOf, go } from "../core/address.js";
import { once } from "../core/clicks.js";
import { pathOfRun, renameRun, request } from "../core/connection.js";
import { byId, element, format, inputById, onTyped, refill, say } from "../core/dom.js";
import { downloadRun, withSpinner } from "../core/files.js";
import { whileAtHome } from "./home.js";
import { originWords, settingWords } from "../core/labels.js";
import { on, state, update } from "../core/state.js";
import { isPublished, loadPicture } from "../core/transport.js";

/** @import { Entry, Label, Library } from "../core/types.js" */

/** Rows are made as they come near, so that a long list opens at once. */
const ROWS_AT_ONCE = 40;

const search = inputById("runs-search");
const runFile = inputById("run-file");
/** @type {Library | undefined} */
let library;
/** The first of two runs to compare, while the second is being chosen. @type {Label | null} */
let comparing = null;
/** The key of the deleted run that Undo is offered for. @type {string | null} */
let justDeleted = null;
/** The key of the deleted run that a person is being asked about. @type {string | null} */
let doomed = null;
let rowCount = ROWS_AT_ONCE;

/** @type {(label: string, onclick: (event: any) => void, kind?: string) => HTMLElement} */
const button = (label, onclick, kind = "outlined") => element("button", { class: kind, onclick }, label);

/** @param {Label | null} run */
function compareWith(run) {
  [comparing, justDeleted] = [run, null];
  show();
}

/**
 * @param {Label} run
 * @param {HTMLElement} title
 */
function rename(run, title) {
  const link = title.children[0];
  const field = element("input", { value: run.name, maxlength: 80, "aria-label": "Name" });
  onTyped(field, (name) => renameRun(run, name));
  field.addEventListener("keydown", ({ key }) => key === "Enter" && field.blur());
  field.onblur = () => queueMicrotask(() => field.replaceWith(link));
  link.replaceWith(field);
  field.focus();
  field.select();
}

/** @param {Label} run */
async function remove(run) {
  const answer = await request(pathOfRun(run), { method: "DELETE" });
  if (answer) justDeleted = (await answer.json()).key;
  show();
}

/**
 * @param {string} key
 * @param {"POST" | "DELETE"} method The first restores a run, and the second removes it for good.
 */
async function changeBin(key, method) {
  await request(`api/deleted/${key}`, { method });
  justDeleted = doomed = null;
  show();
}

/** @param {string | null} key */
function askAbout(key) {
  doomed = key;
  show();
  /** @type {HTMLElement | null} */ (byId("bin").querySelector(".primary"))?.focus();
}

/** @param {Library["deleted"][number]} run */
function binRow({ key, name, tick }) {
  const words = `${name}, tick ${format(tick)}`;
  /** @type {(label: string, act: () => unknown, kind?: string) => HTMLElement} */
  const action = (label, act, kind) => button(label, once(act), kind);
  const parts =
    key === doomed
      ? [
          element("span", { role: "alert" }, `Delete ${words}, for good? This cannot be undone.`),
          action("Yes, delete it", () => changeBin(key, "DELETE"), "outlined danger"),
          action("Keep it", () => askAbout(null), "primary"),
        ]
      : [
          element("span", {}, words),
          action("Restore", () => changeBin(key, "POST")),
          action("Delete for good…", () => askAbout(key), "outlined danger"),
        ];
  return element("li", { class: "key-row" }, ...parts);
}

/**
 * @param {Label} run
 * @param {HTMLElement} title
 */
function actions(run, title) {
  if (comparing)
    return [
      element("a", { class: "button primary", href: addressOf(comparing.id, run.id) }, "Compare with this"),
    ];
  const save = button("Download", () => downloadRun(save, run));
  return [
    element("a", { class: "button primary", href: addressOf(run.id) }, "Open"),
    button(
      "Compare",
      once(() => compareWith(run)),
    ),
    button("Rename", () => rename(run, title)),
    save,
    button(
      "Delete",
      once(() => remove(run)),
      "outlined danger",
    ),
  ];
}

/**
 * The picture that there is shows at once, and the server tells when it has drawn a newer one.
 * @param {Label} run
 */
function thumbnail(run) {
  const picture = element("img", { alt: "", loading: "lazy" });
  loadPicture(picture, pathOfRun(run, `/picture?update=${Date.now()}`));
  picture.dataset.version = `${state.pictures[run.id]}`;
  picture.onload = picture.onerror = () => picture.classList.toggle("drawn", picture.naturalWidth > 0);
  return element("a", { class: "thumbnail", href: addressOf(run.id), tabindex: -1, "aria-hidden": "true" }, picture);
}

/**
 * What changes as a run goes on is changed in place, so that its buttons stay under the finger.
 * @param {HTMLElement} row
 * @param {Entry} run
 */
function updateRow(row, run) {
  const [picture, facts] = /** @type {[HTMLImageElement, HTMLElement]} */ (["img", "p"].map((part) => row.querySelector(part)));
  say(facts, `${run.title ?? run.world} · ${settingWords(run)} · tick\u00a0${format(run.tick)}`);
  const version = `${state.pictures[run.id]}`;
  if (picture.dataset.version !== version) loadPicture(picture, pathOfRun(run, `/picture?version=${version}`));
  picture.dataset.version = version;
  return row;
}

/** @param {Entry} run */
function row(run) {
  const isOnShow = state.labels.some(({ id }) => id === run.id);
  const title = element(
    "h3",
    {},
    element("a", { href: addressOf(run.id) }, run.name),
    isOnShow && element("span", { class: "badge selected" }, "On show"),
  );
  const remedy = isPublished ? " Open the page that has it." : " Start the viewer with --plugin and its file.";
  const advice = state.lesson?.nickname ? "" : remedy;
  return element(
    "li",
    { class: "run", "data-run": run.id },
    thumbnail(run),
    element(
      "div",
      { class: "words" },
      title,
      element("p"),
      element("p", {}, ...originWords(run)),
      run.title === null && element("p", { class: "note" }, `Its world is not loaded.${advice}`),
    ),
    element("div", { class: "row" }, ...actions(run, title)),
  );
}

/** @param {Entry} run */
function isWanted(run) {
  if (comparing && (run.world !== comparing.world || run.id === comparing.id)) return false;
  const text = `${run.name} ${run.id} ${run.title} ${settingWords(run, Infinity)}`.toLowerCase();
  return search.value
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.includes(word));
}

const nearEnd = new IntersectionObserver((entries) => {
  if (!entries.some(({ isIntersecting }) => isIntersecting)) return;
  rowCount += ROWS_AT_ONCE;
  show();
});

/** Rows that have not changed are kept, with their pictures and whatever is being typed. @type {Map<string, HTMLElement>} */
let rows = new Map();
/** Each run's place when the list was opened. It stays there, though another is saved later. @type {Map<string, number>} */
const order = new Map();

function show() {
  if (!library) return;
  const { runs, deleted, limits } = library;
  // Another tab may have renamed or deleted it.
  comparing = runs.find(({ id }) => id === comparing?.id) ?? null;
  const place = (/** @type {Entry} */ { id }) => order.get(id) ?? -1;
  const wanted = runs.filter(isWanted).sort((one, other) => place(one) - place(other));
  const onShow = state.labels.map(({ id }) => id);
  rows = new Map(
    wanted.slice(0, rowCount).map((run) => {
      const key = JSON.stringify([{ ...run, changed: 0, tick: 0, changes: 0 }, comparing?.id, onShow.includes(run.id)]);
      return [key, updateRow(rows.get(key) ?? row(run), run)];
    }),
  );
  refill(byId("run-list"), [...rows.keys()], () => [...rows.values()]);
  nearEnd.disconnect();
  if (wanted.length > rowCount) nearEnd.observe(byId("run-list").children[rowCount - ROWS_AT_ONCE / 2]);

  search.placeholder = runs.length > 1 ? `Find among ${format(runs.length)} runs` : "Find a run";
  byId("no-runs").hidden = wanted.length > 0;
  const none = comparing && !search.value ? "There is no other run of this world yet." : "No run matches.";
  say(byId("no-runs"), runs.length ? none : "No runs yet. Every run that you start is kept here.");
  showPrompt();

  const [summary, words, list] = byId("bin").children;
  byId("bin").hidden = !deleted.length;
  say(summary, `Deleted (${format(deleted.length)})`);
  say(words, `These are kept for ${limits.days} days.`);
  refill(list, [deleted, doomed], () => deleted.map(binRow));
}

function showPrompt() {
  const [first, gone] = [comparing, library?.deleted.find(({ key }) => key === justDeleted)];
  byId("runs-prompt").hidden = !first && !gone;
  refill(byId("runs-prompt"), [first?.name, gone], () => {
    if (first)
      return [
        element("span", {}, `Choose a run to compare with ${first.name}.`),
        button("Cancel", () => compareWith(null)),
      ];
    return gone
      ? [
          element("span", {}, `Deleted ${gone.name}.`),
          button(
            "Undo",
            once(() => changeBin(gone.key, "POST")),
          ),
        ]
      : [];
  });
}

on(["screen"], () => {
  [library, comparing, justDeleted, doomed, rowCount] = [undefined, null, null, null, ROWS_AT_ONCE];
  rows.clear();
  order.clear();
  refill(byId("run-list"), null, () => []);
});
whileAtHome("runs", "api/runs", (/** @type {Library} */ answer) => {
  if (!library) answer.runs.forEach(({ id }, place) => order.set(id, place));
  library = answer;
  show();
});
on(["pictures"], show);
search.oninput = show;

byId("upload-run").onclick = () => runFile.click();
runFile.onchange = () =>
  withSpinner(byId("upload-run"), async () => {
    const body = runFile.files?.[0];
    const most = library?.limits.bytes ?? Infinity;
    if (body && body.size > most) {
      update({
        refusal: {
          text: `${body.name} is too large. A run's file may have at most ${format(most / 2 ** 20)} MB.`,
        },
      });
    } else if (body) {
      const answer = await request(`api/runs?${new URLSearchParams({ name: body.name })}`, {
        method: "POST",
        body,
      });
      if (answer) go(addressOf((await answer.json()).id));
    }
    runFile.value = "";
  });
