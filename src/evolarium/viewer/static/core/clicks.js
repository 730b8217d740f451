// Clicks that were not meant: the second of a double click, and the tap that wakes the controls.

const DOUBLE_CLICK_MILLISECONDS = 500;
const DOUBLE_CLICK_PIXELS = 16;

let ignored = { x: 0, y: 0, until: -Infinity };

/**
 * For a moment, nothing at this place answers, whatever has come to lie there.
 * @param {MouseEvent} event
 */
export function ignoreClicksAt({ clientX: x, clientY: y, timeStamp }) {
  ignored = { x, y, until: timeStamp + DOUBLE_CLICK_MILLISECONDS };
}

for (const type of /** @type {const} */ (["pointerup", "click"])) {
  const swallow = (/** @type {MouseEvent} */ event) => {
    const distance = Math.hypot(event.clientX - ignored.x, event.clientY - ignored.y);
    if (!event.isTrusted || event.timeStamp > ignored.until || distance > DOUBLE_CLICK_PIXELS) return;
    event.stopImmediatePropagation();
    event.preventDefault();
  };
  addEventListener(type, swallow, true);
}

/**
 * A click handler for what must not be done twice, such as starting a run.
 * @param {() => unknown} act
 */
export function once(act) {
  let isAtWork = false;
  return async (/** @type {MouseEvent} */ event) => {
    if (isAtWork) return;
    isAtWork = true;
    if (event.detail) ignoreClicksAt(event);
    try {
      await act();
    } finally {
      isAtWork = false;
    }
  };
}
