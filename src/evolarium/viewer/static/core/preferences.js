// Small choices that outlast the tab. A browser may refuse to keep any, and then they last until it closes.

/**
 * @param {string} name
 * @param {boolean} usual
 */
export function preference(name, usual) {
  try {
    return (localStorage.getItem(name) ?? `${usual}`) === "true";
  } catch {
    return usual;
  }
}

/**
 * @param {string} name
 * @param {boolean} value
 */
export function keepPreference(name, value) {
  try {
    localStorage.setItem(name, `${value}`);
  } catch {
    // It holds for this tab all the same.
  }
}
