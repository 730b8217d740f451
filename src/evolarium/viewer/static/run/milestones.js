// The milestones that the run has reached, each leading to its tick.

import { send } from "../core/connection.js";
import { byId, element, format, openFromWidth, refill, say } from "../core/dom.js";
import { showsTwoRuns, on, state } from "../core/state.js";

const box = byId("milestones-box");
const [summary, list] = box.children;
// On a phone the list would take the world's place.
openFromWidth(box, 901);

on(["milestones", "labels", "status"], () => {
  // The newest comes first, where it is seen without scrolling.
  const milestones = [...state.milestones].reverse();
  box.hidden = !milestones.length || showsTwoRuns();
  say(summary, `Milestones (${milestones.length})`);
  refill(list, milestones, () =>
    milestones.map(({ text, tick, generation }) => {
      const when = generation === null ? `Tick ${format(tick)}` : `Generation ${format(generation)}`;
      const onclick = () => send("seek", { tick, is_milestone: true });
      const attributes = { title: `Go to tick ${format(tick)}`, onclick };
      return element("li", {}, element("button", attributes, element("small", {}, when), text));
    }),
  );
  for (const [at, { tick }] of milestones.entries()) {
    list.children[at].classList.toggle("ahead", tick > (state.status?.tick ?? 0));
  }
});
