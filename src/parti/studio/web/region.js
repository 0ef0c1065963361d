// Choosing a part of a building: a rectangle on its plan, and a run of storeys.
import { field, h, select } from "./dom.js";

const LEAST_DRAG = 0.5; // metres
const SIDES = ["West", "South", "East", "North"];

/** `page` is what the plan's picture covers and `footprint` what the building does, as [x0, y0, x1, y1] in metres. */
export function regionPicker(id, { heights, footprint, page }) {
  const [picture, outline] = [h("img", { alt: "Plan" }), h(".outline")];
  const held = (value, axis) => Math.round(10 * Math.min(Math.max(value, footprint[axis]), footprint[axis + 2])) / 10;
  const edges = SIDES.map((side) => h("input", { type: "number", step: "any", required: true, title: side, "aria-label": side, oninput: draw }));
  const storeys = heights.map((_, storey) => [storey, `${storey + 1}`]);
  const [lowest, highest] = ["Lowest storey", "Highest storey"].map((label) => select(storeys, 0, showStorey, label));

  function rectangle() {
    const [x0, y0, x1, y1] = edges.map((edge) => Number(edge.value));
    return [Math.min(x0, x1), Math.min(y0, y1), Math.max(x0, x1), Math.max(y0, y1)];
  }

  function draw() {
    const [left, bottom, right, top] = rectangle().map((value, at) => (100 * (value - page[at % 2])) / (page[2 + (at % 2)] - page[at % 2]));
    outline.style.inset = `${100 - top}% ${100 - right}% ${bottom}% ${left}%`;
  }

  function set(corners) {
    corners.forEach((value, at) => { edges[at].value = held(value, at % 2); });
    draw();
  }

  function showStorey(storey) {
    lowest.value = Math.min(lowest.value, storey);
    highest.value = Math.max(highest.value, storey);
    picture.src = `/api/buildings/${id}/storeys/${Number(storey) + 1}`;
  }

  function pointAt({ clientX, clientY }) {
    const { left, bottom, width, height } = picture.getBoundingClientRect();
    return [(clientX - left) / width, (bottom - clientY) / height].map((share, axis) => page[axis] + share * (page[axis + 2] - page[axis]));
  }

  let from;
  const element = h(".region", {
    onpointerdown(event) { from = pointAt(event); element.setPointerCapture(event.pointerId); },
    onpointerup() { from = null; },
    onpointermove(event) {
      const to = pointAt(event);
      if (!from || Math.hypot(to[0] - from[0], to[1] - from[1]) < LEAST_DRAG) return;
      set([Math.min, Math.max].flatMap((end) => [0, 1].map((axis) => end(from[axis], to[axis]))));
    },
  }, picture, outline);

  set([(footprint[0] + footprint[2]) / 2, ...footprint.slice(1)]);
  showStorey(0);
  return {
    element,
    fields: [h(".row", field("Storeys", lowest), h("span.soft", "to"), highest), h(".row.edges", h("span.soft", "West, south, east, north (m)"), edges)],
    box() {
      const [x0, y0, x1, y1] = rectangle();
      return [x0, y0, heights[lowest.value][0], x1, y1, heights[highest.value][1]];
    },
  };
}
