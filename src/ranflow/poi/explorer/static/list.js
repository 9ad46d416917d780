// The table of POIs, with its search, filters and exports. It makes rows as they scroll into view.
"use strict";

/** Calls `changed` with the POIs that pass, whenever those change. */
ranflow.poiList = (pois, about, changed) => {
  const { element, words } = ranflow;
  const ROWS_A_TIME = 60;
  const AT_RISK = 0.2;
  const FILTERS = {
    all: ["All", () => true],
    low: ["Low", (poi) => poi.grade === "low"],
    turned: [
      "Turned low",
      (poi) => about.previous && poi.grade === "low" && poi.previous_grade !== "low",
    ],
    risk: [
      `May turn low (${100 * AT_RISK}% or more)`,
      (poi) => poi.grade !== "low" && poi.p_low >= AT_RISK,
    ],
    missed: ["Missed a target", (poi) => poi.missed_targets],
    silent: ["Silent cell", (poi) => poi.silent_cells],
    ungraded: ["Not graded", (poi) => !poi.grade],
    provisional: ["Provisional", (poi) => poi.provisional],
  };
  const SEARCHED = ["poi", "name", "causes", "cells", "silent_cells", "missed_targets"];
  const UNEXPORTED = ["bucket", "longitude", "latitude"];

  const numeric = (header, key, format) => ({
    header,
    numeric: true,
    value: (poi) => poi[key],
    cell: (poi) => words.number(poi[key], format(poi[key])),
  });
  const text = (header, value, shown = value) => ({
    header,
    value,
    cell: (poi) => element("td", {}, shown(poi)),
  });
  const causes = (poi) => poi.causes.replace(/ \S+ \(reference [^)]*\)/g, "").replaceAll(";", ",");
  const columns = [
    text("Name", words.name, (poi) => element("a", { href: words.address(poi) }, words.name(poi))),
    text(
      "Grade",
      (poi) => poi.score,
      (poi) => [
        words.grade(poi.grade),
        poi.provisional && element("span", { class: "quiet" }, " provisional"),
      ],
    ),
    numeric("Score (σ)", "score", words.signed),
    about.previous && numeric("Change (σ)", "change", words.signed),
    pois.some((poi) => poi.p_low >= 0) && numeric("Low next", "p_low", words.chance),
    text("Causes", causes),
  ].filter(Boolean);

  const [search, filters, count] = ["search", "filters", "count"].map((id) =>
    document.getElementById(id),
  );
  const scroller = document.querySelector("#list .scroll");
  const body = scroller.querySelector("tbody");
  const sorted = pois.map((poi) => ({
    poi,
    text: SEARCHED.map((key) => poi[key])
      .join("\n")
      .toLowerCase(),
  }));
  let [filter, passing] = ["all", pois];

  function addRows() {
    const next = passing.slice(body.rows.length, body.rows.length + ROWS_A_TIME);
    body.append(
      ...next.map((poi) =>
        element(
          "tr",
          {},
          columns.map((column) => column.cell(poi)),
        ),
      ),
    );
  }

  function redraw() {
    const terms = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    passing = sorted
      .filter(
        ({ poi, text }) => FILTERS[filter][1](poi) && terms.every((term) => text.includes(term)),
      )
      .map(({ poi }) => poi);
    for (const button of filters.children) button.ariaPressed = button.value === filter;
    count.textContent = `${passing.length.toLocaleString("en")} of ${pois.length.toLocaleString("en")}`;
    body.replaceChildren();
    scroller.scrollTop = 0;
    addRows();
  }

  function refilter() {
    redraw();
    changed(passing);
  }

  function record(poi) {
    const kept = Object.entries(poi).filter(([key]) => !UNEXPORTED.includes(key));
    const values = Object.fromEntries(kept.map(([key, value]) => [key, ranflow.exact(value)]));
    return { period: about.period, ...values, provisional: Boolean(poi.provisional) };
  }

  function saveCsv() {
    const rows = passing.map((poi) => Object.values(record(poi)));
    ranflow.saveCsv(`POIs ${about.period}`, Object.keys(record(pois[0])), rows);
  }

  async function saveGeoJson() {
    const geometries = await ranflow.geometriesOf(pois);
    const features = passing.map((poi) => ({
      type: "Feature",
      properties: { ...record(poi), simulated: ranflow.simulated },
      geometry: geometries.get(poi),
    }));
    ranflow.save(
      `POIs ${about.period}`,
      "geojson",
      JSON.stringify({ type: "FeatureCollection", features }),
    );
  }

  for (const [value, [label, passes]] of Object.entries(FILTERS)) {
    const size = pois.filter(passes).length;
    const click = () => (location.hash = `show=${value}`);
    const chip = element(
      "button",
      { class: "button", value, click },
      `${label} `,
      element("b", {}, size.toLocaleString("en")),
    );
    if (size || value === "low") filters.append(chip);
  }
  const headers = columns.map((one) =>
    element("th", { class: one.numeric && "number" }, one.header),
  );
  scroller.querySelector("thead tr").append(...headers);
  ranflow.sortable(headers, (column, direction) => {
    sorted.sort(ranflow.byValue(({ poi }) => columns[column].value(poi), direction));
    redraw();
  });
  scroller.addEventListener("scroll", () => {
    if (scroller.scrollTop + 2 * scroller.clientHeight > scroller.scrollHeight) addRows();
  });
  search.addEventListener("input", refilter);
  document.getElementById("csv").addEventListener("click", saveCsv);
  document.getElementById("geojson").addEventListener("click", saveGeoJson);
  redraw();

  return {
    get filter() {
      return filter;
    },
    show(wanted) {
      if (wanted === filter || !Object.hasOwn(FILTERS, wanted)) return;
      filter = wanted;
      refilter();
    },
  };
};
