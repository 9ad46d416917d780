// Joins the list, the map and the detail. The address after # holds `poi=NAME` or `show=FILTER`.
"use strict";

(async () => {
  const about = await ranflow.load("pois/latest.js");
  const pois = ranflow.unpack(about.pois);
  const [listHolder, detailHolder] = ["list", "detail"].map((id) => document.getElementById(id));
  const map = ranflow.poiMap(pois);
  const list = ranflow.poiList(pois, about, map.show);
  const back = () => `#show=${list.filter}`;

  async function follow() {
    const address = location.hash;
    const state = new URLSearchParams(address.slice(1));
    const poi = pois.find((one) => one.poi === state.get("poi"));
    if (!poi) {
      [listHolder.hidden, detailHolder.hidden] = [false, true];
      map.open(null);
      return list.show(state.get("show") ?? "all");
    }
    const [members, history] = await Promise.all([
      ranflow.membersOf(poi, about),
      ranflow.historyOf(poi, about),
    ]);
    if (address !== location.hash) return; // the reader has moved on
    [listHolder.hidden, detailHolder.hidden] = [true, false];
    map.open(poi, members);
    await ranflow.poiDetail(detailHolder, poi, { about, members, history, back: back() });
  }

  addEventListener("hashchange", follow);
  addEventListener("keydown", ({ key }) => {
    if (key === "Escape" && listHolder.hidden) location.hash = back();
  });
  await follow();
})();

addEventListener("unhandledrejection", ({ reason }) => {
  document.querySelector(".page").prepend(ranflow.element("p", { role: "alert" }, reason.message));
});
