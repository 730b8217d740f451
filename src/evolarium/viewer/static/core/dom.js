// Building elements and words. Text that goes through these enters the page as text nodes, never as markup.

/** @typedef {Node | string | null | undefined | false} Child */

/**
 * An element. Attributes that start with `on` are listeners; `false` and `undefined` leave one out.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | boolean | undefined | ((event: any) => void)>} attributes
 * @param {Child[]} children
 */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") made.addEventListener(name.slice(2), value);
    else if (value !== false && value !== undefined)
      made.setAttribute(name, value === true ? "" : `${value}`);
  }
  fill(made, ...children);
  return made;
}

/**
 * @param {Element} parent
 * @param {Child[]} children
 */
export function fill(parent, ...children) {
  parent.replaceChildren(...children.flatMap((child) => (child ? [child] : [])));
}

/** @type {WeakMap<Element, string>} */
const shown = new WeakMap();

/**
 * Fill `parent` only if `data` differs from last time, so that focus and clicks survive live updates.
 * @param {Element} parent
 * @param {unknown} data
 * @param {() => Child[]} build
 */
export function refill(parent, data, build) {
  const signature = JSON.stringify(data);
  if (shown.get(parent) !== signature) fill(parent, ...build());
  shown.set(parent, signature);
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} id */
export function inputById(id) {
  return /** @type {HTMLInputElement} */ (byId(id));
}

/**
 * @param {Element} target
 * @param {string} text
 */
export function say(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

/**
 * @param {Element} button
 * @param {boolean} pressed
 */
export function press(button, pressed) {
  button.setAttribute("aria-pressed", `${pressed}`);
}

/**
 * One button for each choice, of which one is pressed.
 * @template {string | null} Choice
 * @param {[Choice, string][]} choices Each value with its label.
 * @param {Choice} chosen
 * @param {(choice: Choice) => void} choose
 */
export function segments(choices, chosen, choose) {
  const buttons = choices.map(([choice, label]) => {
    const button = element("button", { "aria-pressed": `${choice === chosen}` }, label);
    button.addEventListener("click", () => {
      for (const other of buttons) press(other, other === button);
      choose(choice);
    });
    return button;
  });
  return buttons;
}

/** @param {HTMLInputElement} slider */
export function showFilled(slider) {
  const [low, high] = [Number(slider.min), Number(slider.max)];
  slider.style.setProperty("--filled", `${high > low ? (slider.valueAsNumber - low) / (high - low) : 1}`);
}

/**
 * Esc leaves a field as it was when it was entered, or last changed. Leaving it otherwise applies what was typed.
 * @param {HTMLInputElement} field
 * @param {(text: string) => void} apply
 */
export function onTyped(field, apply) {
  /** @type {string | null} */
  let before = null;
  field.addEventListener("beforeinput", () => (before ??= field.value));
  field.addEventListener("change", () => {
    if (before !== field.value) apply(field.value);
    before = null;
  });
  field.addEventListener("keydown", (event) => {
    if (event.key !== "Escape") return;
    event.stopPropagation();
    before = field.value = before ?? field.value;
    field.blur();
    before = null;
  });
}

/** @param {string | undefined} colour */
export function swatch(colour) {
  const dot = element("i", { class: "swatch" });
  dot.style.background = colour ?? "";
  return dot;
}

/**
 * A canvas's context, sized for the screen's pixels and drawn on in CSS pixels.
 * @param {HTMLCanvasElement} canvas
 * @param {number} width
 * @param {number} height
 */
export function sharpContext(canvas, width, height) {
  canvas.width = Math.max(1, Math.round(width * devicePixelRatio));
  canvas.height = Math.max(1, Math.round(height * devicePixelRatio));
  const context = contextOf(canvas);
  context.scale(devicePixelRatio, devicePixelRatio);
  return context;
}

/** @param {HTMLCanvasElement} canvas */
export function contextOf(canvas) {
  return /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
}

const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const short = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const small = new Intl.NumberFormat("en", { maximumFractionDigits: 3 });

/** @param {boolean | number | string | null | undefined} value */
export function format(value) {
  if (value === null || value === undefined) return "–";
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (typeof value === "string") return value;
  const size = Math.abs(value);
  const text = (size >= 100 ? whole : size >= 1 ? short : small).format(value);
  return text === "-0" ? "0" : text.replace("-", "−");
}

/** @param {string} text */
export function capital(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/**
 * A name from code as a heading: `top_speed` becomes "Top speed".
 * @param {string} name
 */
export function heading(name) {
  return name.charAt(0).toUpperCase() + name.slice(1).replace(/[_.]/g, " ");
}

/** @param {string | null} preset */
export function presetName(preset) {
  return preset ? heading(preset.replaceAll("-", " ")) : "Default";
}

/** @param {Record<string, unknown>} changes Settings by key. */
export function changeWords(changes) {
  return Object.entries(changes)
    .map(([key, value]) => `${heading(key)}: ${value}`)
    .join("; ");
}

/**
 * @param {number} value
 * @param {number} low
 * @param {number} high
 */
export function clamp(value, low, high) {
  return Math.min(high, Math.max(low, value));
}

/**
 * Keeps a `details` open in a window this wide or wider, and folds it when the window is narrowed or turned.
 * @param {Element} details
 * @param {number} pixels
 */
export function openFromWidth(details, pixels) {
  const hasRoom = matchMedia(`(min-width: ${pixels}px)`);
  hasRoom.onchange = () => details.toggleAttribute("open", hasRoom.matches);
  details.toggleAttribute("open", hasRoom.matches);
}
