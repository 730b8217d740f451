// Shows a film on the loading screen. It is a plain script, so that it waits for no module.

{
  const { worlds, runs } = evolariumRuntime.manifest;
  const place = new URLSearchParams(location.hash.slice(1));
  // The world that the address names, or else the first. A run's id begins with its world.
  const wanted = `${place.get("start") ?? place.get("new") ?? place.get("run") ?? runs[0]?.world}-`;
  const world = worlds.find(({ name }) => wanted.startsWith(`${name}-`)) ?? worlds[0];
  const film = /** @type {HTMLImageElement} */ (document.getElementById("loading-film"));
  evolariumRuntime
    .part(`film/${world.name}`)
    .then((part) => (film.src = URL.createObjectURL(new Blob([part], { type: "image/webp" }))))
    .catch(() => {}); // The bar moves without it.
}
