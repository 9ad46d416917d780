// What every page has: a way to make elements, and the menu.
"use strict";

const ranflow = {
  simulated: document.body.hasAttribute("data-simulated"),

  /** Children that are strings go in as text, never as markup. Absent ones are left out. */
  element(tag, attributes = {}, ...children) {
    const made = document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) {
      if (typeof value === "function") made.addEventListener(name, value);
      else if (value != null && value !== false) made.setAttribute(name, value);
    }
    made.append(...children.flat().filter(Boolean));
    return made;
  },

  /** The report stage's menu.js calls this, so that other stages' pages need not know the site. */
  drawMenu(tracks) {
    const bar = document.getElementById("tracks");
    const place = bar.dataset.place;
    const root = "../".repeat(place.split("/").length - 1);
    const link = (text, href, current) =>
      ranflow.element("a", { href: root + href, "aria-current": current && "page" }, text);

    const track = tracks.find(
      (one) => place.startsWith(one.folder) || one.tabs.some((tab) => tab.href === place),
    );
    bar.append(
      link("Overview", "index.html", !track),
      ...tracks.map((one) =>
        one.tabs.length
          ? link(one.title, one.tabs[0].href, one === track)
          : ranflow.element("span", { title: "No data" }, one.title),
      ),
    );
    const tabs = track?.tabs.map((tab) => link(tab.text, tab.href, tab.href === place));
    document.getElementById("tabs").append(...(tabs ?? []));
  },
};

// The same inputs give the same report, so only the reader's clock can tell that it is old.
document.addEventListener("DOMContentLoaded", () => {
  const warning = document.getElementById("overdue");
  if (warning) warning.hidden = Date.now() < new Date(`${warning.dataset.due}T00:00`);
});
