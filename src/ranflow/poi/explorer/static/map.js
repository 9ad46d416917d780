// The POIs on a canvas, north up, with no tiles: outlines, masts, a graticule and a scale bar.
"use strict";

ranflow.poiMap = (pois) => {
  const { element, words } = ranflow;
  const METRES_A_DEGREE = 111_195;
  const [LEAST_SPAN_M, PICK_PX, LEAST_OUTLINE_PX, MOST_MASTS, MOST_NAMES] = [600, 12, 6, 3000, 25];
  const SHAPES = {
    low: [
      [-1.1, -0.9],
      [1.1, -0.9],
      [0, 1.1],
    ],
    high: [
      [-1, 0.8],
      [1, 0.8],
      [0, -1],
    ],
    mid: [0, 1, 2, 3, 4, 5, 6, 7].map((k) =>
      [Math.cos, Math.sin].map((f) => 0.7 * f((k * Math.PI) / 4)),
    ),
    "": [
      [-1, -1],
      [0, 0],
      [1, -1],
      [0, 0],
      [1, 1],
      [0, 0],
      [-1, 1],
      [0, 0],
    ],
  };
  const isPlaced = (one) => !Number.isNaN(one.longitude + one.latitude);
  const holder = document.getElementById("map");
  const [canvas, tip] = [holder.querySelector("canvas"), document.getElementById("tip")];
  const pen = canvas.getContext("2d");
  const everyone = pois.filter(isPlaced);
  if (!everyone.length) {
    holder.hidden = true;
    document.getElementById("no-map").hidden = false;
    return { show() {}, open() {} };
  }

  // The view's centre, and its scale in pixels a degree of latitude.
  const view = { longitude: 0, latitude: 0, scale: 1, squeeze: 1, width: 0, height: 0 };
  let [shown, opened, serving, masts, outlines] = [everyone, null, [], [], new Map()];
  let drawing = false;

  const x = (longitude) =>
    view.width / 2 + (longitude - view.longitude) * view.squeeze * view.scale;
  const y = (latitude) => view.height / 2 - (latitude - view.latitude) * view.scale;
  const inView = (one, margin = 10) =>
    Math.abs(x(one.longitude) - view.width / 2) < view.width / 2 + margin &&
    Math.abs(y(one.latitude) - view.height / 2) < view.height / 2 + margin;
  const cornersOf = (poi) =>
    outlines
      .get(poi)
      ?.rings.flat()
      .map(([longitude, latitude]) => ({ longitude, latitude })) ?? [];

  function rangeOf(points, key) {
    const widen = ([low, high], one) => [Math.min(low, one[key]), Math.max(high, one[key])];
    return points.reduce(widen, [Infinity, -Infinity]);
  }

  /** The greatest 1, 2 or 5 times a power of ten that is not above `most`. */
  function roundStep(most) {
    const power = 10 ** Math.floor(Math.log10(most));
    return power * [5, 2, 1].find((times) => times * power <= most * 1.0001);
  }

  function fit() {
    const near = opened && isPlaced(opened) ? [opened, ...cornersOf(opened), ...serving] : shown;
    const [[west, east], [south, north]] = ["longitude", "latitude"].map((key) =>
      rangeOf(near.length ? near : everyone, key),
    );
    [view.longitude, view.latitude] = [(west + east) / 2, (south + north) / 2];
    view.squeeze = Math.cos((view.latitude * Math.PI) / 180);
    const [wide, tall] = [(east - west) * view.squeeze, north - south].map((span) =>
      Math.max(span, LEAST_SPAN_M / METRES_A_DEGREE),
    );
    view.scale = 0.85 * Math.min(view.width / wide, view.height / tall);
    redraw();
  }

  function pan(right, down) {
    view.longitude -= right / view.scale / view.squeeze;
    view.latitude += down / view.scale;
    redraw();
  }

  /** The point at these pixels stays where it is. */
  function zoom(factor, left = view.width / 2, top = view.height / 2) {
    const [right, down] = [left - view.width / 2, top - view.height / 2];
    pan(-right, -down);
    view.scale = Math.min(Math.max(view.scale * factor, 1), 10 * METRES_A_DEGREE);
    pan(right, down);
  }

  function trace(points) {
    points.forEach((point, at) => (at ? pen.lineTo(...point) : pen.moveTo(...point)));
  }

  function stroke(colour, width, lines) {
    pen.beginPath();
    lines.forEach(trace);
    Object.assign(pen, { strokeStyle: colour, lineWidth: width });
    pen.stroke();
  }

  function label(text, left, top, colour = "#1c2430") {
    Object.assign(pen, {
      strokeStyle: "#fffd",
      lineWidth: 3,
      lineJoin: "round",
      fillStyle: colour,
    });
    pen.strokeText(text, left, top);
    pen.fillText(text, left, top);
  }

  function drawGraticule() {
    const step = roundStep(220 / view.scale);
    const decimals = Math.max(0, -Math.floor(Math.log10(step)));
    const ticks = (centre, pixels) => {
      const reach = Math.ceil(pixels / view.scale / step / 2) + 1;
      return Array.from(
        { length: 2 * reach + 1 },
        (_, at) => (Math.round(centre / step) + at - reach) * step,
      );
    };
    const degrees = (value, sides) => `${Math.abs(value).toFixed(decimals)}°${sides[+(value < 0)]}`;
    for (const longitude of ticks(view.longitude, view.width / view.squeeze)) {
      stroke("#e9edf1", 1, [
        [
          [x(longitude), 0],
          [x(longitude), view.height],
        ],
      ]);
      label(degrees(longitude, "EW"), x(longitude) + 3, 13, "#6b7684");
    }
    for (const latitude of ticks(view.latitude, view.height)) {
      stroke("#e9edf1", 1, [
        [
          [0, y(latitude)],
          [view.width, y(latitude)],
        ],
      ]);
      if (y(latitude) > 30) label(degrees(latitude, "NS"), 4, y(latitude) - 3, "#6b7684");
    }
  }

  function drawScaleBar() {
    const metres = roundStep((110 / view.scale) * METRES_A_DEGREE);
    const [right, top] = [view.width - 12, view.height - 40];
    const left = right - (metres / METRES_A_DEGREE) * view.scale;
    stroke("#1c2430", 1.5, [
      [
        [left, top - 4],
        [left, top],
        [right, top],
        [right, top - 4],
      ],
    ]);
    label(metres < 1000 ? `${metres} m` : `${metres / 1000} km`, left + 5, top - 5);
  }

  /** From a cell's mast along its azimuth. One with none gets a dot's worth. */
  function beam(cell, length) {
    const [left, top, turn] = [
      x(cell.longitude),
      y(cell.latitude),
      (cell.azimuth_deg * Math.PI) / 180,
    ];
    const end = Number.isNaN(turn)
      ? [left, top - 3]
      : [left + length * Math.sin(turn), top - length * Math.cos(turn)];
    return [[left, top], end];
  }

  function drawOutline(poi) {
    const { colour } = words.GRADES[poi.grade];
    const rings = outlines
      .get(poi)
      .rings.map((ring) => ring.map(([east, north]) => [x(east), y(north)]));
    stroke(poi === opened ? "#1c2430" : colour, poi === opened ? 2.5 : 1, rings);
    pen.fillStyle = `${colour}2e`;
    pen.fill("evenodd");
  }

  function drawMarkers(visible) {
    const size = visible.length > 3000 ? 2 : visible.length > 400 ? 3.5 : 5.5;
    for (const [grade, { colour }] of Object.entries(words.GRADES)) {
      Object.assign(pen, { fillStyle: colour, strokeStyle: colour, lineWidth: 1.5 });
      const taken = new Set(); // in a crowd, most markers would only cover their like
      for (const poi of visible) {
        const [left, top] = [x(poi.longitude), y(poi.latitude)];
        const spot = Math.round(left / 2) * 10_000 + Math.round(top / 2);
        if (poi.grade !== grade || taken.has(spot)) continue;
        taken.add(spot);
        pen.beginPath();
        trace(SHAPES[grade].map(([right, down]) => [left + size * right, top + size * down]));
        grade ? pen.fill() : pen.stroke();
      }
    }
  }

  /** Each is [text, left, top], and gives way to those before it. */
  function drawLabels(labels) {
    const boxes = [];
    for (const [text, wanted, top] of labels) {
      const width = pen.measureText(text).width;
      const left = wanted + width < view.width ? wanted : wanted - width - 16;
      const clashes = (box) =>
        Math.abs(box.top - top) < 13 && left < box.left + box.width && box.left < left + width;
      if (boxes.some(clashes)) continue;
      boxes.push({ left, top, width });
      label(text, left, top);
    }
  }

  function draw() {
    drawing = false;
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    pen.clearRect(0, 0, view.width, view.height);
    pen.font = `11px ${getComputedStyle(canvas).fontFamily}`;
    drawGraticule();
    const near = masts.filter((cell) => inView(cell));
    if (near.length <= MOST_MASTS)
      stroke(
        "#b9c1cb",
        1,
        near.map((cell) => beam(cell, 7)),
      );

    const drawn = opened ? everyone : shown;
    for (const poi of drawn) {
      const pixels = outlines.get(poi)?.span * view.scale;
      if (pixels > LEAST_OUTLINE_PX && inView(poi, pixels)) drawOutline(poi);
    }
    const visible = drawn.filter((poi) => inView(poi));
    drawMarkers(visible);

    const name = (poi) => [words.name(poi), x(poi.longitude) + 8, y(poi.latitude) + 4];
    const named = [visible, visible.filter((poi) => poi.grade === "low"), []].find(
      (some) => some.length <= MOST_NAMES,
    );
    const cells = serving.map((cell) => {
      const [mast, end] = beam(cell, 24);
      stroke("#009e7355", 1, [[mast, [x(opened.longitude), y(opened.latitude)]]]);
      stroke("#009e73", 2 + 5 * cell.contribution, [[mast, end]]);
      return [`${cell.cell} (${words.share(cell.contribution)})`, end[0] + 5, end[1] + 4];
    });
    drawLabels([...(visible.includes(opened) ? [name(opened)] : []), ...cells, ...named.map(name)]);
    drawScaleBar();
    if (ranflow.simulated) label("simulated data", 6, view.height - 40, "#566170");
  }

  function redraw() {
    if (!drawing) requestAnimationFrame(draw);
    drawing = true;
  }

  /** Of several on one spot, as a site's cells are, the worst. */
  function poiAt({ offsetX, offsetY }) {
    let [nearest, least] = [null, PICK_PX];
    for (const poi of opened ? everyone : shown) {
      const distance = Math.hypot(x(poi.longitude) - offsetX, y(poi.latitude) - offsetY);
      if (distance < least || (distance === least && poi.score < nearest?.score))
        [nearest, least] = [poi, distance];
    }
    return nearest;
  }

  function hover(event) {
    const poi = poiAt(event);
    tip.hidden = !poi;
    canvas.style.cursor = poi ? "pointer" : "grab";
    if (!poi) return;
    tip.replaceChildren(
      element("b", {}, words.name(poi)),
      " ",
      words.grade(poi.grade),
      ` ${words.signed(poi.score)}`,
    );
    tip.style.left = `${Math.max(0, Math.min(event.offsetX + 12, view.width - tip.offsetWidth))}px`;
    tip.style.top = `${event.offsetY + 14}px`;
  }

  let draggedPx = 0;
  canvas.onpointerdown = (event) => {
    draggedPx = 0;
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointermove = (event) => {
    if (!event.buttons) return hover(event);
    draggedPx += Math.hypot(event.movementX, event.movementY);
    pan(event.movementX, event.movementY);
  };
  canvas.onpointerleave = () => (tip.hidden = true);
  canvas.onclick = (event) => {
    const poi = draggedPx < 4 && poiAt(event);
    if (poi) location.hash = words.address(poi);
  };
  canvas.onwheel = (event) => {
    event.preventDefault();
    zoom(Math.exp(-event.deltaY / 400), event.offsetX, event.offsetY);
  };
  const [closer, further, whole] = holder.querySelectorAll("#zoom button");
  [closer.onclick, further.onclick, whole.onclick] = [() => zoom(2), () => zoom(0.5), fit];

  function resize() {
    [view.width, view.height] = [canvas.clientWidth, canvas.clientHeight];
    [canvas.width, canvas.height] = [view.width, view.height].map(
      (side) => side * devicePixelRatio,
    );
    fit();
  }
  new ResizeObserver(resize).observe(canvas);
  resize();

  const key = (colour, text) =>
    element("span", {}, element("b", { style: `color: ${colour}` }, "╱"), text);
  const unplaced = pois.length - everyone.length;
  document
    .getElementById("legend")
    .append(
      ...["low", "mid", "high", ""].map(words.grade),
      key("#b9c1cb", " cell"),
      key("#009e73", " serving cell"),
      unplaced ? element("span", {}, `${unplaced.toLocaleString("en")} with no position`) : "",
    );

  ranflow.geometriesOf(pois).then(async (geometries) => {
    for (const [poi, geometry] of geometries) {
      if (!geometry?.type.endsWith("Polygon")) continue;
      const rings =
        geometry.type === "Polygon" ? geometry.coordinates : geometry.coordinates.flat();
      const spans = [0, 1]
        .map((axis) => rangeOf(rings.flat(), axis))
        .map(([low, high]) => high - low);
      outlines.set(poi, { rings, span: Math.max(...spans) });
    }
    masts = ranflow.unpack((await ranflow.load("pois/shapes.js")).cells);
    opened ? fit() : redraw();
    holder.dataset.ready = "";
  });

  return {
    show(passing) {
      shown = passing.filter(isPlaced);
      fit();
    },
    /** With no POI, it goes back to those that are shown. */
    open(poi, members = []) {
      [opened, serving] = [poi, members.filter(isPlaced)];
      fit();
    },
  };
};
