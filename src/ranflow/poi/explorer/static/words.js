// How the list, the map and the detail all show a POI and its numbers.
"use strict";

ranflow.words = {
  /** Each has a shape as well as a colour. In the order in which the map draws them. */
  GRADES: {
    mid: { text: "mid", glyph: "●", colour: "#7d8897" },
    high: { text: "high", glyph: "▲", colour: "#0072b2" },
    "": { text: "not graded", glyph: "✕", colour: "#1c2430" },
    low: { text: "low", glyph: "▼", colour: "#d55e00" },
  },

  grade(name) {
    const { text, glyph, colour } = ranflow.words.GRADES[name];
    const mark = ranflow.element(
      "span",
      { style: `color: ${colour}`, "aria-hidden": "true" },
      glyph,
    );
    return ranflow.element("span", { class: "grade" }, mark, ` ${text}`);
  },

  name: (poi) => poi.name || poi.poi,

  address: (poi) => `#${new URLSearchParams({ poi: poi.poi })}`,

  signed: (value) =>
    Number.isNaN(value) ? "" : `${value < 0 ? "−" : "+"}${Math.abs(value).toFixed(2)}`,

  share: (value) => (Number.isNaN(value) ? "" : `${Math.round(100 * value)}%`),

  /** A forecast is never sure. */
  chance: (value) => (value > 0.99 ? ">99%" : value < 0.01 ? "<1%" : ranflow.words.share(value)),

  /** With as many decimals as the KPI's spread warrants. */
  kpi(value, { spread }) {
    if (value == null || Number.isNaN(value)) return "";
    if (!spread) return value.toLocaleString("en", { maximumSignificantDigits: 5 });
    const decimals = Math.min(8, Math.max(0, 2 - Math.floor(Math.log10(Math.abs(spread)))));
    const digits = { minimumFractionDigits: decimals, maximumFractionDigits: decimals };
    return value.toLocaleString("en", digits);
  },

  /** A cell of a table, which sorts and exports by `value`. */
  number: (value, ...shown) =>
    ranflow.element(
      "td",
      { "data-number": Number.isFinite(value) && String(ranflow.exact(value)) },
      ...shown,
    ),
};
