// Parallel coordinates. Dragging along an axis keeps the designs in that range; a click clears it.
import { ACCENT, INK, colourOf, extent, label, line, plot } from "./canvas.js";
import { number, words } from "./dom.js";

const LINES = 1200; // more than this is a solid wash; the brushes still apply to every design
const [TOP, BOTTOM, SIDE] = [48, 26, 64];

/** `brushes` maps an axis's key to a range of its values, and is changed in place. */
export function parallelCoordinates(survey, axes, brushes, onbrush) {
  const ranges = axes.map((axis) => extent(axis.values));
  let kept = [];
  let size = [0, 0];
  const xOf = (axis) => SIDE + ((size[0] - 2 * SIDE) * axis) / Math.max(axes.length - 1, 1);
  const yOf = (axis, value) => TOP + ((size[1] - TOP - BOTTOM) * (ranges[axis][1] - value)) / (ranges[axis][1] - ranges[axis][0]);
  const valueAt = (axis, y) => ranges[axis][1] - ((y - TOP) / (size[1] - TOP - BOTTOM)) * (ranges[axis][1] - ranges[axis][0]);

  function strands(pen, count, placeAt, colour) {
    const stride = Math.ceil(count / LINES);
    for (let index = count - 1; index >= 0; index -= stride) {
      const place = placeAt(index);
      line(pen, axes.map((axis, at) => [xOf(at), yOf(at, axis.values[place])]), colour(place), count > 300 ? 1 : 1.4);
    }
  }

  const { element, canvas, redraw } = plot((pen, width, height) => {
    size = [width, height];
    if (kept.length < survey.count) strands(pen, Math.min(survey.count, 400), (index) => Math.floor(index * Math.max(1, survey.count / 400)), () => "#efece5");
    pen.globalAlpha = kept.length > 300 ? 0.3 : 0.75;
    strands(pen, kept.length, (index) => kept[index], (place) => colourOf(survey.height[place]));
    pen.globalAlpha = 1;
    const letters = Math.floor((width - SIDE) / axes.length / 6.4);
    axes.forEach((axis, at) => {
      const [x, [low, high], name] = [xOf(at), ranges[at], words(axis.name)];
      line(pen, [[x, TOP], [x, height - BOTTOM]], INK);
      label(pen, name.length > letters ? `${name.slice(0, letters - 1)}…` : name, x, 14);
      if (axis.words?.length) {
        axis.words.slice(0, 10).forEach((word, place) => label(pen, word.slice(0, 14), x + 5, yOf(at, place), "left"));
      } else {
        label(pen, `${number(high)} ${axis.unit ?? ""}`.trim(), x, TOP - 11);
        label(pen, number(low), x, height - BOTTOM + 13);
      }
      if (!brushes.has(axis.key)) return;
      const [from, to] = brushes.get(axis.key).map((value) => Math.min(Math.max(yOf(at, value), TOP), height - BOTTOM));
      line(pen, [[x, from], [x, to]], `${ACCENT}99`, 12);
    });
  });

  canvas.onpointerdown = (down) => {
    const at = Math.round(((down.offsetX - SIDE) / (size[0] - 2 * SIDE)) * (axes.length - 1));
    if (!axes[at]) return;
    const start = valueAt(at, down.offsetY);
    canvas.setPointerCapture(down.pointerId);
    brushes.delete(axes[at].key);
    canvas.onpointermove = ({ offsetY }) => {
      if (Math.abs(offsetY - down.offsetY) < 3) return;
      brushes.set(axes[at].key, [start, valueAt(at, offsetY)].sort((a, b) => a - b));
      onbrush(false);
    };
    canvas.onlostpointercapture = () => { canvas.onpointermove = null; onbrush(true); };
  };
  element.classList.add("parallel");
  return { element, show(places) { kept = places; redraw(); } };
}
