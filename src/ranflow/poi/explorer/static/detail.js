// One POI: why it scores as it does, its forecast and fix, its history, its KPIs and its cells.
"use strict";

/** Fills `holder`. `back` is the address of the list. */
ranflow.poiDetail = async (holder, poi, { about, members, history, back }) => {
  const { element, words } = ranflow;
  const SOURCES = {
    mdt: "MDT samples",
    "mdt+mr": "MDT and MR samples",
    table: "the cell-to-POI table",
    geometry: "sector geometry",
  };
  const MOST_SIGMA = 4;
  const plot = element("div", { class: "plot" });
  const plotTitle = element("h3");

  const part = (title, ...children) =>
    element("div", { class: "answer" }, element("h3", {}, title), ...children);
  const quiet = (...text) => element("p", { class: "quiet" }, ...text);
  const bullets = (lines) =>
    element(
      "ul",
      {},
      lines.map((line) => element("li", {}, line)),
    );
  const listed = (text, lead = "") => (text ? text.split("; ").map((one) => lead + one) : []);
  const unitOf = (kpi) => (kpi.unit ? `${kpi.name} (${kpi.unit})` : kpi.name);
  const valueOf = (kpi, ago = 0) => history.series.get(kpi.name).at(-1 - ago) ?? NaN;
  const sigmaOf = (kpi) => (kpi.spread ? (valueOf(kpi) - kpi.reference) / kpi.spread : NaN);
  const kpis = [...about.kpis].sort(ranflow.byValue(sigmaOf, 1));
  const kpiCell = (value, kpi) => words.number(value, words.kpi(value, kpi));

  function listing(title, note, headers, rows) {
    const head = element(
      "thead",
      {},
      element(
        "tr",
        {},
        headers.map((header) => element("th", {}, header)),
      ),
    );
    const table = element(
      "table",
      {},
      head,
      element(
        "tbody",
        {},
        rows.map((row) => element("tr", {}, row)),
      ),
    );
    const block = element(
      "div",
      { class: "listing" },
      element("div", { class: "head" }, element("h3", {}, title)),
      quiet(note),
      element("div", { class: "scroll" }, table),
    );
    return rows.length ? ranflow.enliven(block, `${words.name(poi)} ${title} ${about.period}`) : "";
  }

  function heading() {
    const was =
      poi.previous_grade &&
      poi.grade &&
      `, ${words.signed(poi.change)} since ${about.previous}, when it was ${poi.previous_grade}`;
    const reported =
      poi.completeness >= 0
        ? `${words.share(poi.completeness)} of its data came`
        : "none of its data came";
    return element(
      "div",
      {},
      element(
        "div",
        { class: "head" },
        element("h1", { tabindex: -1 }, words.name(poi)),
        element("a", { class: "button", href: back }, "← Back to the table"),
      ),
      element(
        "p",
        {},
        element("strong", {}, words.grade(poi.grade)),
        ` in ${about.period}`,
        poi.grade && `. Score ${words.signed(poi.score)} σ`,
        was,
        ". ",
        poi.name && `Its id is ${poi.poi}. `,
        poi.provisional && element("strong", {}, `Provisional: ${reported}.`),
      ),
    );
  }

  function causes() {
    const lines = [
      ...listed(poi.causes),
      ...(poi.cells ? [`Behind the first KPI: ${poi.cells}`] : []),
      ...listed(poi.silent_cells, "Silent cell: "),
      ...(poi.missed_targets ? [`Missed targets: ${poi.missed_targets}`] : []),
    ];
    return part("Causes", lines.length ? bullets(lines) : quiet("No KPI stands out."));
  }

  function forecast() {
    const title = `Forecast for ${about.next}`;
    if (Number.isNaN(poi.p_low))
      return part(title, quiet(poi.grade ? `${about.trust.text}.` : "It has no score to go on."));
    const bars = ["low", "mid", "high"].flatMap((grade) => {
      const chance = poi[`p_${grade}`];
      const style = `width: ${100 * chance}%; background: ${words.GRADES[grade].colour}`;
      return [
        words.grade(grade),
        element("span", { class: "track" }, element("i", { style })),
        element("b", {}, words.chance(chance)),
      ];
    });
    const sign = element("span", { class: `sign ${about.trust.tone}` });
    return part(
      title,
      element("div", { class: "chances" }, bars),
      element("p", { class: "said quiet" }, sign, `${about.trust.text}.`),
    );
  }

  function fix() {
    if (!poi.fix) {
      return (
        poi.grade === "low" &&
        part("Proposed fix", quiet("None: that needs the coverage track's maps and cells."))
      );
    }
    const planned = about.fixes.find((one) => one.poi === poi.poi);
    const effect =
      planned &&
      quiet(
        `The field model expects its served share to go from ${words.share(planned.served_before)} to ${words.share(planned.served_after)}. `,
        `Elsewhere ${planned.lost_elsewhere_ha.toFixed(1)} ha lose service and ${planned.gained_elsewhere_ha.toFixed(1)} ha gain it. `,
        element("a", { href: `../${planned.page}` }, "Maps before and after"),
      );
    return part("Proposed fix", element("p", {}, poi.fix), effect);
  }

  /** Of a KPI, or with none of the score. `levels` become labelled lines across it. */
  async function drawHistory(kpi) {
    plotTitle.textContent = `History of ${kpi?.name ?? "the score"}`;
    await ranflow.load("../assets/plotly.min.js");
    await ranflow.load("../assets/charts.js");
    const levels = kpi
      ? { reference: kpi.reference, target: kpi.target }
      : { "high above": about.cut, "low below": -about.cut };
    const lines = Object.entries(levels).filter(([, level]) => level != null);
    const { periods, series } = history;
    const symbol = series.get("provisional").map((flag) => (flag ? "circle-open" : "circle"));
    const data = [
      {
        name: "value",
        x: periods,
        y: series.get(kpi?.name ?? "score"),
        mode: "lines+markers",
        marker: { symbol },
        line: { color: "#1c2430" },
        showlegend: false,
      },
      ...lines.map(([name, level], at) => ({
        ...{
          name: `${name} ${+level.toPrecision(5)}`,
          x: periods,
          y: periods.map(() => level),
          mode: "lines",
          hoverinfo: "skip",
        },
        line: { color: ["#0072b2", "#d55e00"][at], dash: ["dot", "dash"][at], width: 1.5 },
      })),
    ];
    const escaped = element("i", {}, kpi ? unitOf(kpi) : "score (σ)").innerHTML; // plotly reads tags
    const xaxis = {
      type: "category",
      nticks: 7,
      title: { text: about.period.includes("W") ? "week" : "day" },
    };
    await ranflow.plot(plot, {
      data,
      layout: { height: 250, xaxis, yaxis: { title: { text: escaped }, exponentformat: "none" } },
    });
  }

  function historyPart() {
    const saveCsv = () => {
      const rows = history.periods.map((period, at) => [
        period,
        poi.poi,
        ...[...history.series.values()].map((values) => values[at]),
      ]);
      ranflow.saveCsv(
        `${words.name(poi)} history`,
        ["period", "poi", ...history.series.keys()],
        rows,
      );
    };
    const picker = element(
      "select",
      {
        class: "button",
        "aria-label": "What to draw",
        change: () => drawHistory(kpis[picker.selectedIndex - 1]),
      },
      ["score", ...kpis.map((kpi) => kpi.name)].map((name) => element("option", {}, name)),
    );
    const notes = [
      history.series.get("provisional").includes(1) && "Hollow points are provisional. ",
      about.earlier && `grades.csv has ${about.earlier} earlier periods.`,
    ];
    const exporter = element("button", { class: "button", click: saveCsv }, "Export CSV");
    return element(
      "div",
      { id: "history" },
      element("div", { class: "head" }, plotTitle, picker, exporter),
      quiet(...notes),
      plot,
    );
  }

  function kpiListing() {
    const bar = (sigma) => {
      const half = (50 * Math.min(Math.abs(sigma), MOST_SIGMA)) / MOST_SIGMA;
      const colour = words.GRADES[sigma < 0 ? "low" : "high"].colour;
      const style = `width: ${half}%; margin-left: ${sigma < 0 ? 50 - half : 50}%; background: ${colour}`;
      return !Number.isNaN(sigma) && element("span", { class: "track" }, element("i", { style }));
    };
    const rows = kpis.map((kpi) => [
      element("td", {}, unitOf(kpi)),
      ...[valueOf(kpi), valueOf(kpi, 1), kpi.reference].map((value) => kpiCell(value, kpi)),
      words.number(
        kpi.target,
        kpi.target != null && `${kpi.better === "high" ? "≥" : "≤"} ${kpi.target}`,
      ),
      words.number(+sigmaOf(kpi).toFixed(2), words.signed(sigmaOf(kpi)), bar(sigmaOf(kpi))),
    ]);
    const headers = [
      "KPI",
      about.period,
      about.previous || "Before",
      "Reference",
      "Target",
      "Standing (σ)",
    ];
    return listing(
      "KPIs",
      "Worst first. A standing below zero is worse than the reference.",
      headers,
      rows,
    );
  }

  function memberListing() {
    const silent = new Set(listed(poi.silent_cells));
    const rows = members.map((member) => [
      element(
        "td",
        {},
        member.cell,
        member.cell_name && member.cell_name !== member.cell && ` ${member.cell_name}`,
        silent.has(member.cell) && " (silent)",
      ),
      ...[member.contribution, member.weight].map((share) =>
        words.number(share, words.share(share)),
      ),
      ...kpis.map((kpi) => kpiCell(member[kpi.name], kpi)),
    ]);
    const source = SOURCES[poi.membership];
    const note = `${source ? `Found from ${source}. ` : ""}The worst KPIs come first.`;
    return listing(
      "Serving cells",
      note,
      ["Cell", "Share of the POI", "Share of the cell", ...kpis.map(unitOf)],
      rows,
    );
  }

  for (const old of holder.querySelectorAll(".js-plotly-plot")) Plotly.purge(old);
  holder.replaceChildren(
    heading(),
    element("div", { class: "findings" }, causes(), forecast(), fix()),
    historyPart(),
    memberListing(),
    kpiListing(),
  );
  holder.scrollTop = 0;
  holder.querySelector("h1").focus();
  await drawHistory();
};
