import { get } from "../api.js";
import { ballotView } from "../ballot.js";
import { field, fill, h, latest, select, tabs } from "../dom.js";
import { view } from "../store.js";

const wish = { mode: "learn", size: 6 };

export default function pick() {
  const me = () => localStorage.getItem("juror") || "me";
  const set = (key, value) => { wish[key] = value; ballot.refresh(); };
  const rename = ({ target }) => { localStorage.setItem("juror", target.value.trim()); target.blur(); ballot.refresh(); };
  const free = h(".row",
    tabs([["learn", "Learn my taste"], ["favourite", "Find my favourite"]], wish.mode, (mode) => set("mode", mode)),
    select([2, 3, 4, 6, 8, 12].map((size) => [size, `${size} at a time`]), wish.size, (size) => set("size", Number(size)), "Designs on a ballot"));
  let timer;
  const showRecord = latest(async () => {
    const { record, verdict } = await get("explanation", { criterion: view.criterion, juror: me() });
    fill(ballot.status, record, " ", verdict !== "too early" && h("a", { href: "#map" }, "See the map"));
  });
  const ballot = ballotView({
    base: "/api/pick",
    identity: () => ({ juror: me() }),
    wish: () => ({ ...wish, criterion: view.criterion }),
    controls: h(".row", free, field("Picking as", h("input.juror", { value: me(), maxLength: 100, onchange: rename }))),
    onballot({ id, round, answered }) {
      free.hidden = Boolean(round) || !id;
      clearTimeout(timer);
      if (free.hidden) fill(ballot.status);
      else if (answered) timer = setTimeout(showRecord, 500);
      else fill(ballot.status, "Click a picture or press its number. Shift and a number zooms.");
    },
  });
  return { element: ballot.element, changed() {}, leave() { clearTimeout(timer); ballot.leave(); } };
}
