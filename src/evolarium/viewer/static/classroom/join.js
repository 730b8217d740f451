// The lobby: a nickname, and the class's code unless the address had it.

import { byId, inputById, say } from "../dom.js";

const [code, nickname] = ["code", "nickname"].map(inputById);
code.value = location.pathname.split("/").pop() ?? "";
byId("code-row").hidden = Boolean(code.value);
(code.value ? nickname : code).focus();
if (location.search === "?removed") say(byId("welcome"), "Your teacher has taken you out of the class.");
if (location.search === "?anew") {
  say(byId("welcome"), "Join under a new nickname. This device will no longer open the old one's runs.");
}

byId("join").onsubmit = async (event) => {
  event.preventDefault();
  byId("enter").toggleAttribute("disabled", true);
  const body = JSON.stringify({ code: code.value, nickname: nickname.value });
  const answer = await fetch("join", { method: "POST", body }).catch(() => undefined);
  if (answer?.ok) return location.replace("room/");
  say(byId("refusal"), answer ? await answer.text() : "The teacher's computer does not answer. Try again.");
  byId("code-row").hidden &&= answer?.status !== 403;
  byId("enter").toggleAttribute("disabled", false);
};
