// All that passes between the page and its room goes through here: requests, pictures, scripts and the socket.
// A published page has published/transport.js in its place.

export const isPublished = false;

/**
 * @param {URLSearchParams} query
 * @returns {import("./types.js").Socket}
 */
export function openSocket(query) {
  const socket = new WebSocket(new URL(`live?${query}`, location.href).href.replace(/^http/, "ws"));
  socket.binaryType = "arraybuffer";
  return socket;
}

/**
 * @param {string} path One of those in protocol/routes.py, without its first slash.
 * @param {RequestInit} [options]
 */
export function fetchFromRoom(path, options) {
  return fetch(path, options);
}

/**
 * @param {HTMLImageElement} image
 * @param {string} path
 */
export function loadPicture(image, path) {
  image.src = path;
  return image;
}

/**
 * The address of a script that is loaded only when it is wanted.
 * @param {string} name
 */
export async function scriptAddress(name) {
  return name;
}
