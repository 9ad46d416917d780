// Sorting and CSV exports, for the tables that the page holds and for those that scripts make.
"use strict";

(() => {
  const { element } = ranflow;
  const collator = new Intl.Collator(undefined, { numeric: true });
  const isBlank = (value) => value == null || value === "" || Number.isNaN(value);

  /** A comparison in which blanks go last, whichever the direction (1 or -1). */
  ranflow.byValue = (valueOf, direction) => (one, other) => {
    const [a, b] = [valueOf(one), valueOf(other)];
    if (isBlank(a) || isBlank(b)) return isBlank(a) - isBlank(b);
    return direction * (typeof a === "number" ? a - b : collator.compare(a, b));
  };

  /** Makes buttons of the headers, which call `sort(column, direction)`. */
  ranflow.sortable = (headers, sort) =>
    headers.forEach((header, column) => {
      const click = () => {
        const descending = header.ariaSort === "ascending";
        headers.forEach((one) => one.removeAttribute("aria-sort"));
        header.ariaSort = descending ? "descending" : "ascending";
        sort(column, descending ? -1 : 1);
      };
      header.append(element("button", { click }, ...header.childNodes));
    });

  ranflow.save = (name, ending, text) => {
    const stem = name
      .toLowerCase()
      .replace(/[^\p{L}\p{N}]+/gu, "-")
      .replace(/^-|-$/g, "");
    const href = URL.createObjectURL(new Blob([text]));
    element("a", {
      href,
      download: `${ranflow.simulated ? "simulated-" : ""}${stem}.${ending}`,
    }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  };

  /** Text that a spreadsheet would run as a formula gets an apostrophe in front. */
  const field = (value) => {
    if (isBlank(value)) return "";
    if (typeof value !== "string") return String(value);
    return `"${value.replace(/^(?=[-+=@\t\r])/, "'").replaceAll('"', '""')}"`;
  };

  ranflow.saveCsv = (name, headers, rows) => {
    const lines = [[...headers, "simulated"], ...rows.map((row) => [...row, ranflow.simulated])];
    const text = lines.map((line) => `${line.map(field).join(",")}\r\n`).join("");
    ranflow.save(name, "csv", `\ufeff${text}`); // Excel needs the mark to read UTF-8
  };

  /** For a `.listing`, whose cells hold any number unrounded in `data-number`. */
  ranflow.enliven = (listing, name = listing.querySelector("h3").textContent) => {
    const headers = [...listing.querySelectorAll("th")];
    const body = listing.querySelector("tbody");
    const valueOf = (cell) => ("number" in cell.dataset ? +cell.dataset.number : cell.textContent);

    headers.forEach((header, column) => {
      const numeric = [...body.rows].some((row) => "number" in row.cells[column].dataset);
      header.classList.toggle("number", numeric);
    });
    ranflow.sortable(headers, (column, direction) => {
      const order = ranflow.byValue((row) => valueOf(row.cells[column]), direction);
      body.append(...[...body.rows].sort(order));
    });
    const click = () =>
      ranflow.saveCsv(
        name,
        headers.map((header) => header.textContent),
        [...body.rows].map((row) => [...row.cells].map(valueOf)),
      );
    listing
      .querySelector(".head")
      .append(element("button", { class: "button", click }, "Export CSV"));
    return listing;
  };

  document.querySelectorAll(".listing").forEach((listing) => ranflow.enliven(listing));
})();
