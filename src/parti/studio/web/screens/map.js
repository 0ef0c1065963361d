// Every design on one map: alike ones close together in plan, and the liked ones high.
import { Refusal } from "../api.js";
import { LINE, SOFT, dots, extent, label, line, plot, pointing, thumbnails } from "../canvas.js";
import { button, field, fill, h, tabs, words } from "../dom.js";
import { explanation, loadSurvey, view } from "../store.js";

const POSES = { flat: { turn: 0, tilt: Math.PI / 2 }, raised: { turn: -0.5, tilt: 0.5 } };
const settings = { pose: "flat", size: 84 };
const RISE = 0.62;

export default async function map() {
  const survey = await loadSurvey();
  if (!survey.count) throw new Refusal("There are no designs yet. Drop some files here.");
  const centred = (values, [low, high] = extent(values)) => Float32Array.from(values, (value) => (value - low) / (high - low) - 0.5);
  const [across, along] = [centred(survey.x), centred(survey.y)];
  const [xs, ys] = [new Float32Array(survey.count), new Float32Array(survey.count)];
  const home = () => ({ ...POSES[settings.pose], zoom: 1, x: 0, y: 0 });
  let camera = home();
  let moving = false;

  const drawing = plot((pen, width, height) => {
    const [cos, sin, lift] = [Math.cos(camera.turn), Math.sin(camera.turn), Math.cos(camera.tilt)];
    const fit = camera.zoom / (1 + 0.42 * lift);
    const [wide, high] = [(width - 170) * fit, (height - 130) * fit];
    const xOf = (u, v) => width / 2 + 14 + camera.x + wide * (u * cos - v * sin);
    const yOf = (u, v, w) => height / 2 - 12 - 40 * lift + camera.y - high * ((u * sin + v * cos) * Math.sin(camera.tilt) + 1.3 * RISE * (w - 0.48) * lift);
    const at = (u, v, w = 0) => [xOf(u, v), yOf(u, v, w)];
    for (let step = -0.5; step <= 0.5; step += 0.125) {
      line(pen, [at(step, -0.5), at(step, 0.5)], LINE);
      line(pen, [at(-0.5, step), at(0.5, step)], LINE);
    }
    for (let place = 0; place < survey.count; place++) {
      xs[place] = survey.marks[survey.id[place]] === "dismissed" ? NaN : xOf(across[place], along[place]);
      ys[place] = yOf(across[place], along[place], survey.height[place]);
      if (lift > 0.01 && place < 400) line(pen, [[xs[place], ys[place]], at(across[place], along[place])], "#1d1d1b1c");
    }
    const caption = (text, from, to, away) => {
      const angle = Math.atan2(to[1] - from[1], to[0] - from[0]);
      const backwards = Math.abs(angle) > Math.PI / 2 + 0.01;
      const [x, y] = [(from[0] + to[0]) / 2 - away * Math.sin(angle), (from[1] + to[1]) / 2 + away * Math.cos(angle)];
      const short = words(text).split(", ").slice(0, 2).join(", ");
      if (text) label(pen, backwards ? `← ${short}` : `${short} →`, x, y, "center", backwards ? angle + Math.PI : angle);
    };
    caption(survey.axes[0], at(-0.5, -0.5), at(0.5, -0.5), lift > 0.01 ? 22 : 54);
    if (lift > 0.01) {
      caption(survey.axes[1], at(0.5, -0.5), at(0.5, 0.5), 22);
      line(pen, [at(-0.5, -0.5), at(-0.5, -0.5, 1)], SOFT);
      caption(view.criterion, at(-0.5, -0.5), at(-0.5, -0.5, 1), -16);
    } else caption(survey.axes[1], at(-0.5, -0.5), at(-0.5, 0.5), -72);
    dots(pen, survey, xs, ys, width, height);
    pictures.draw(pen, settings.size > 40 ? survey.id.keys() : [], xs, ys, width, height, settings.size, !moving);
  });
  const { canvas, redraw } = drawing;
  const pictures = thumbnails(survey, redraw);
  pointing(drawing, survey, xs, ys, pictures);

  let settling;
  function move(change) {
    Object.assign(camera, change);
    moving = true;
    clearTimeout(settling);
    settling = setTimeout(() => { moving = false; redraw(); }, 150);
    redraw();
  }
  function glideHome() {
    const [from, to, start] = [{ ...camera }, home(), performance.now()];
    (function frame() {
      const share = Math.sin((Math.min(1, (performance.now() - start) / 500) * Math.PI) / 2);
      move(Object.fromEntries(Object.keys(to).map((key) => [key, from[key] + (to[key] - from[key]) * share])));
      if (share < 1) requestAnimationFrame(frame);
    })();
  }
  function zoomBy(factor, x = 0, y = 0) {
    const zoom = Math.min(Math.max(camera.zoom * factor, 0.6), 300);
    move({ zoom, x: x + ((camera.x - x) * zoom) / camera.zoom, y: y + ((camera.y - y) * zoom) / camera.zoom });
  }
  canvas.onpointerdown = ({ pointerId }) => canvas.setPointerCapture(pointerId);
  canvas.onpointermove = ({ buttons, shiftKey, movementX, movementY }) => {
    if (!buttons) return;
    if (settings.pose === "flat" || shiftKey) move({ x: camera.x + movementX, y: camera.y + movementY });
    else move({ turn: camera.turn + movementX / 250, tilt: Math.min(Math.max(camera.tilt + movementY / 250, 0.05), 1.5) });
  };
  canvas.onwheel = (event) => {
    event.preventDefault();
    zoomBy(Math.exp(-event.deltaY / 500), event.offsetX - canvas.clientWidth / 2, event.offsetY - canvas.clientHeight / 2);
  };

  const learned = h(".learned", h("p.soft", "Reading the picks…"));
  explanation().then(({ sentences, drivers }) => fill(learned, sentences.map((sentence) => h("p", sentence)),
    drivers.map((driver) => h(".driver", driver.words, h("i", { style: { width: `${100 * Math.abs(driver.strength)}%` } })))));
  const resize = ({ target }) => { settings.size = Number(target.value); move({}); };
  const tools = h(".toolbar",
    tabs([["flat", "Flat"], ["raised", "3D"]], settings.pose, (pose) => { settings.pose = pose; glideHome(); }),
    button("+", () => zoomBy(1.5)), button("−", () => zoomBy(1 / 1.5)), button("Fit", glideHome),
    field("Pictures", h("input", { type: "range", min: 40, max: 180, value: settings.size, oninput: resize })),
    h("span.legend.soft", "low ", h("i.ramp"), ` high ${view.criterion}`, h("span", "● judged"), h("span", "○ predicted")));
  return { element: h("section.split", h(".panel.map", tools, drawing.element), h("aside.side", h("h2", "What was learned"), learned)) };
}
