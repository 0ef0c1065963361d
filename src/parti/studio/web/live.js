// A sketch as it changes: its model or picture, its measures and its predicted taste.
import { Refusal, post, save, send } from "./api.js";
import { button, fill, h, latest, number, select, signed, tabs, words } from "./dom.js";
import { fileLabel } from "./files.js";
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

  async function fetched(shown, signal) {
    return (await send(`/api/${sketch.at(quick.includes(shown) ? "model" : "drawing")}`, body(shown), signal)).blob();
  }

  async function show(shown, signal) {
    const drawn = await fetched(shown, signal);
    if (hasLeft) return;
    if (shown.endsWith(".png")) {
      fill(frame, Object.assign(picture, { src: URL.createObjectURL(drawn.slice(0, drawn.size, "image/png")) }));
    } else {
      orbit ??= viewer(viewing);
      if (!orbit.element.isConnected) fill(frame, orbit.element);
      await orbit.load(await drawn.arrayBuffer(), { colouring: shown });
    }
    frame.dataset.view = shown;
    frame.ariaBusy = false;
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

  /** Runs `work(signal)` in place of any other, with its progress and a Stop button. */
  async function watched(title, work) {
    stop();
    const { signal } = (drawing = new AbortController());
    step.textContent = title;
    bar.removeAttribute("value");
    fill(status, h("", step, bar), button("Stop", rest, ".plain")).hidden = false;
    try { await work(signal); } catch (error) { if (!signal.aborted) refused(error); }
    if (!signal.aborted) rest();
  }

  function rest() {
    stop();
    const isShown = frame.dataset.view === sketch.view || !problem.hidden;
    fill(status, button("Draw it", draw, ".plain")).hidden = isShown;
  }

  const draw = () => watched("Drawing…", (signal) => show(sketch.view, signal));

  function saveAs(suffix) {
    files.value = "";
    const name = `${sketch.generator}-${sketch.seed}${suffix}`;
    watched(`${fileLabel(suffix)}…`, async (signal) => save(URL.createObjectURL(await fetched(suffix, signal)), name));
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
    frame.ariaBusy = !standIn;
    delete frame.dataset.view;
    try {
      showFigures((await Promise.all([post(sketch.at("measures"), body()), standIn && show(standIn)]))[0]);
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
  const files = select([["", "Download"], ...generator.export_suffixes.map((suffix) => [suffix, fileLabel(suffix)])], "", saveAs, "Download");
  return {
    element: h(".panel.live", h(".toolbar", tabs(views, sketch.view, choose), problem, status, files), frame, figures),
    update: follow,
    leave() { hasLeft = true; stop(); events.removeEventListener("state", showProgress); orbit?.leave(); },
  };
}
