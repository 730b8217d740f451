// The lobby: a nickname, and the class's code unless the address had it. A pupil who has been here before
// can ask the teacher for their place back.

import { byId, inputById, say } from "../core/dom.js";

/** @typedef {{ ticket: string, number: number, nickname: string }} PlaceRequest */

const LOOK_MILLISECONDS = 1000;
const [WAITING, WRONG_CODE, TAKEN, TURNED_DOWN] = [202, 403, 409, 410];
const KEPT_REQUEST = "evolarium-place-request";

const [code, nickname] = ["code", "nickname"].map(inputById);
code.value = location.pathname.split("/").pop() ?? "";
byId("code-row").hidden = Boolean(code.value);
(code.value ? nickname : code).focus();
if (location.search === "?removed") {
  say(
    byId("welcome"),
    "Your teacher has taken you out of the class, or handed your place to another device.",
  );
}
if (location.search === "?anew") {
  say(byId("welcome"), "Join under another nickname. Your teacher can hand the old one's place back later.");
}

/** @type {(path: string, form: object) => Promise<Response | undefined>} */
const post = (path, form) =>
  fetch(path, { method: "POST", body: JSON.stringify(form) }).catch(() => undefined);

/** With the link that led here, if any. */
const enterRoom = () => location.replace(`room/${location.hash}`);

/** @param {boolean} isReturning */
async function join(isReturning) {
  for (const id of ["enter", "return"]) byId(id).toggleAttribute("disabled", true);
  const answer = await post("join", {
    code: code.value,
    nickname: nickname.value,
    is_returning: isReturning,
  });
  if (answer?.status === 200) return enterRoom();
  for (const id of ["enter", "return"]) byId(id).toggleAttribute("disabled", false);
  byId("return").hidden = answer?.status !== TAKEN;
  if (answer?.status === WAITING) return wait(await answer.json());
  const advice = answer?.status === TAKEN ? " If that is someone else, choose another nickname." : "";
  const refusal = answer ? await answer.text() : "The teacher's computer does not answer. Try again.";
  say(byId("refusal"), refusal + advice);
  byId("code-row").hidden &&= answer?.status !== WRONG_CODE;
}

/** @type {PlaceRequest | null} */
let awaited = null;

/**
 * It is kept for a reload, which would otherwise ask twice.
 * @param {PlaceRequest | null} request
 */
function showRequest(request) {
  awaited = request;
  sessionStorage.setItem(KEPT_REQUEST, JSON.stringify(request));
  byId("join").hidden = Boolean(request);
  byId("waiting").hidden = !request;
  say(byId("refusal"), "");
  say(byId("returning-as"), request?.nickname ?? "");
  say(byId("request-number"), `${request?.number}`);
}

/** @param {PlaceRequest} request */
async function wait(request) {
  showRequest(request);
  while (awaited === request) {
    const answer = await post("return", { ticket: request.ticket });
    if (answer?.status === 200 || answer?.status === TURNED_DOWN) {
      showRequest(null);
      return answer.ok ? enterRoom() : say(byId("refusal"), await answer.text());
    }
    await new Promise((resolve) => setTimeout(resolve, LOOK_MILLISECONDS));
  }
}

byId("join").onsubmit = (event) => {
  event.preventDefault();
  join(false);
};
byId("return").onclick = () => join(true);
byId("give-up").onclick = () => showRequest(null);
nickname.oninput = () => (byId("return").hidden = true);

const kept = JSON.parse(sessionStorage.getItem(KEPT_REQUEST) ?? "null");
if (kept) wait(kept);
