// What the page says in passing: that it is busy, the server's notices, and refusals.

import { isFollowingLink } from "./address.js";
import { send } from "./connection.js";
import { byId, element, format, say } from "./dom.js";
import { showsTwoRuns, on, state } from "./state.js";

const MOST_SHOWN = 3;

/**
 * @param {string} text
 * @param {boolean} isError
 */
export function announce(text, isError) {
  const list = byId("notices");
  for (const earlier of [...list.children]) if (earlier.textContent === text) earlier.remove();
  const notice = element("div", { class: isError ? "banner error" : "banner" }, text);
  list.append(notice);
  if (list.children.length > MOST_SHOWN) list.firstElementChild?.remove();
  setTimeout(() => notice.remove(), (isError ? 7000 : 3000) + 30 * text.length);
}

let lastNotice = 0;
on(["connected"], () => (lastNotice = 0));
on(["notices"], () => {
  for (const notice of state.notices) {
    if (notice.number > lastNotice) announce(notice.text, notice.is_error);
    lastNotice = Math.max(lastNotice, notice.number);
  }
});
on(["refusal"], () => state.refusal && !isFollowingLink() && announce(state.refusal.text, true));

on(["connected", "busy", "status", "lesson", "closing"], () => {
  const target = state.connected && !state.busy && !state.lesson?.is_held ? state.status?.skipping_to : null;
  const verb = state.status?.in_past || showsTwoRuns() ? "Replaying" : "Skipping ahead";
  const skipping = target ? `${verb} to tick ${format(target)}…` : null;
  const text = state.connected
    ? (state.busy ?? skipping)
    : state.closing || "The viewer has stopped. Waiting for it to come back…";
  byId("busy").hidden = !text;
  byId("stop-skip").hidden = !skipping;
  say(byId("busy-text"), text ?? "");
  byId("halted").hidden = !state.status?.halted;
  say(byId("halted"), state.status?.halted ?? "");
});
on(["faults"], () => {
  byId("faults").hidden = !state.faults.length;
  say(byId("faults"), state.faults.join("\n\n"));
});
byId("stop-skip").onclick = () => send("skip", { ticks: 0 });
