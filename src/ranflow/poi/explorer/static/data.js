// Loads what packing.py wrote. A page opened from a disk cannot fetch, so data comes as scripts.
"use strict";

(() => {
  const loading = new Map();

  ranflow.receive = (value) => (document.currentScript.received = value);

  /** Each script runs once. The promise is of what it passed to `receive`. */
  ranflow.load = (src) => {
    const start = (resolve, reject) => {
      const load = (event) => resolve(event.target.received);
      const error = () => reject(new Error(`${src} is missing. Copy the whole reports folder.`));
      document.head.append(ranflow.element("script", { src, load, error }));
    };
    if (!loading.has(src)) loading.set(src, new Promise(start));
    return loading.get(src);
  };

  const numbers = (text) => {
    const binary = atob(text);
    const bytes = new Uint8Array(binary.length);
    for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
    return new Float32Array(bytes.buffer);
  };

  /** An object for each row. A blank is "" in a column of text and NaN in one of numbers. */
  ranflow.unpack = (packed) => {
    const columns = packed.map(([name, one]) => [name, Array.isArray(one) ? one : numbers(one)]);
    return Array.from(columns[0][1], (_, at) => {
      const row = {};
      for (const [name, values] of columns) row[name] = values[at];
      return row;
    });
  };

  /** A number that was packed, less the digits that packing made up. */
  ranflow.exact = (value) => (typeof value === "number" ? +value.toPrecision(7) : value);

  /** A map from each POI to its GeoJSON geometry, which may be null. */
  ranflow.geometriesOf = async (pois) => {
    const geometries = JSON.parse((await ranflow.load("pois/shapes.js")).geometries);
    return new Map(pois.map((poi, at) => [poi, geometries[at]]));
  };

  ranflow.membersOf = async (poi, about) => {
    const shard = await ranflow.load(`pois/members-${poi.bucket % about.memberShards}.js`);
    const members = ranflow.unpack(shard).filter((member) => member.poi === poi.poi);
    return members.sort((a, b) => b.contribution - a.contribution);
  };

  /** The `periods`, and `series`: a map from each column to its value in each of them. */
  ranflow.historyOf = async (poi, { history: { columns, blocks } }) => {
    const ofBlock = async ({ periods, shards }) => {
      const tile = await ranflow.load(`pois/history-${periods[0]}-${poi.bucket % shards}.js`);
      const [row, values] = [tile.pois.indexOf(poi.poi), numbers(tile.values)];
      return columns.map((_, column) => {
        const start = (row * columns.length + column) * periods.length;
        return periods.map((_, at) => (row < 0 ? NaN : ranflow.exact(values[start + at])));
      });
    };
    const parts = await Promise.all(blocks.map(ofBlock));
    return {
      periods: blocks.flatMap((block) => block.periods),
      series: new Map(columns.map((name, at) => [name, parts.flatMap((part) => part[at])])),
    };
  };
})();
