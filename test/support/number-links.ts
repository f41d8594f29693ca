/**
 * Runs in the page. From the views at `hashes`, follows every link whose text is a number of things, and those on the
 * views that it leads to. Gives each with the number of rows that its list says it has.
 */
export async function followNumbers(hashes: string[]) {
  // Effects wait for a frame, which would make many views slow.
  window.requestAnimationFrame = (callback) => setTimeout(callback);
  const views = new Map(hashes.map((hash) => [hash, null]));
  const links = new Map();
  for (const [hash] of views) {
    if (location.hash !== hash) {
      await new Promise((resolve) => {
        addEventListener("hashchange", resolve, { once: true });
        location.hash = hash;
      });
    }
    for (let calm = 0; calm < 3; calm = document.querySelector(".loading") ? 0 : calm + 1) {
      await new Promise((resolve) => setTimeout(resolve, 4));
    }
    const name = new URLSearchParams(hash.split("?")[1]).get("show");
    const table = document.querySelector(name ? `[aria-label="Table of ${name}"]` : ".scrolls")?.parentElement;
    views.set(hash, /^(?:[\d,]+ of )?([\d,]+) rows?$/.exec(table?.querySelector(".below > span").textContent)?.[1]);
    for (const link of document.querySelectorAll("main a[href^='#']")) {
      const [href, number] = [link.getAttribute("href"), /^([\d,]+)( |$)/.exec(link.textContent)?.[1]];
      // A Slurm job's id is a number too.
      if (!number || href.startsWith(`#/jobs/`)) continue;
      links.set(`${link.textContent} ${href}`, { text: link.textContent, href, number });
      if (!views.has(href)) views.set(href, null);
    }
  }
  return [...links.values()].map((link) => ({ ...link, rows: views.get(link.href) }));
}
