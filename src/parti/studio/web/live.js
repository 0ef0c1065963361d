// A sketch as it changes: its model or picture, its measures and its predicted taste.
import { Refusal, post, send } from "./api.js";
import { button, fill, h, latest, number, signed, tabs, words } from "./dom.js";
import { events, store, view } from "./store.js";
import { viewer } from "./viewer.js";

const REST = 450; // milliseconds without a change before a slow view is drawn

/** Of the `views`, those in `quick` follow the sliders. The others wait until they rest, behind the first quick one. */
export function liveView(sketch, generator, { views, quick, headlines, viewing, warning }) {
  const [frame, figures, problem, status] = [h(".frame"), h(".figures"), h(".problem", { hidden: true }), h(".drawing", { hidden: true })];
  const [step, bar, picture] = [h("span"), h("progress"), h("img", { alt: "Preview", onload: () => URL.revokeObjectURL(picture.src) })];
  const body = (shown) => ({ ...sketch.toJSON(), view: shown, criterion: view.criterion, juror: view.juror });
  let [orbit, timer, drawing, hasLeft] = [null, 0, new AbortController(), false];
  sketch.view ??= views[0][0];

  async function show(route, shown, signal) {
    const drawn = await (await send(`/api/${sketch.at(route)}`, body(shown), signal)).blob();
    if (hasLeft) return;
    if (shown.endsWith(".png")) return fill(frame, Object.assign(picture, { src: URL.createObjectURL(drawn.slice(0, drawn.size, "image/png")) }));
    orbit ??= viewer(viewing);
    if (!orbit.element.isConnected) fill(frame, orbit.element);
    await orbit.load(await drawn.arrayBuffer(), { colouring: shown });
  }

  function refused(error) {
    if (!(error instanceof Refusal)) throw error;
    fill(problem, error.message).hidden = false;
  }

  function stop() {
    clearTimeout(timer);
    drawing.abort();
    status.hidden = true;
  }

  async function draw() {
    stop();
    const { signal } = (drawing = new AbortController());
    const postpone = () => { stop(); fill(status, button("Draw it", draw, ".plain")).hidden = false; };
    step.textContent = "Drawing…";
    bar.removeAttribute("value");
    fill(status, h("", step, bar), button("Stop", postpone, ".plain")).hidden = false;
    try {
      await show(quick.includes(sketch.view) ? "model" : "drawing", sketch.view, signal);
      if (!signal.aborted) frame.ariaBusy = false;
    } catch (error) {
      if (!signal.aborted) refused(error);
    }
    if (!signal.aborted) status.hidden = true;
  }

  function showFigures({ measures, taste }) {
    const figure = (name, value, unit, title) => h(".figure", { title }, h("span.soft", words(name)), h("b", value, h("small", ` ${unit}`)));
    const shown = headlines?.flatMap((name) => generator.measures.filter((measure) => measure.name === name)) ?? generator.measures.slice(0, 4);
    fill(figures,
      taste ? figure(`predicted ${view.criterion}`, signed(taste.score), `± ${taste.uncertainty.toFixed(1)}, above ${Math.round(100 * taste.better_than)}% of the study`, "")
        : figure(`predicted ${view.criterion}`, "–", "pick first", ""),
      shown.map(({ name, unit, meaning }) => figure(name, number(measures[name]), unit, meaning)));
    problem.hidden = !fill(problem, warning?.(measures)).textContent;
  }

  const follow = latest(async () => {
    stop();
    const isQuick = quick.includes(sketch.view);
    const standIn = isQuick ? sketch.view : quick[0];
    if (!standIn) frame.ariaBusy = true;
    try {
      showFigures((await Promise.all([post(sketch.at("measures"), body()), standIn && show("model", standIn)]))[0]);
      if (!isQuick && !hasLeft) timer = setTimeout(draw, REST);
    } catch (error) {
      refused(error);
      fill(figures);
    }
  });

  function showProgress() {
    const { step: label, done, total } = store.state.sketch ?? {};
    if (!total) return;
    step.textContent = `${label}: ${done} of ${total}`;
    bar.value = done / total;
  }

  events.addEventListener("state", showProgress);
  const choose = (each) => { sketch.view = each; if (quick.includes(each)) follow(); else draw(); };
  return {
    element: h(".panel.live", h(".toolbar", tabs(views, sketch.view, choose), problem, status), frame, figures),
    update: follow,
    leave() { hasLeft = true; stop(); events.removeEventListener("state", showProgress); orbit?.leave(); },
  };
}
