// A generator's sliders, with the live model, its measures and its predicted taste.
import { Refusal, get, post, send } from "../api.js";
import { button, field, fill, form, h, latest, number, numberInput, select, signed, tabs, words } from "../dom.js";
import { startJob, view } from "../store.js";
import { chooser, upload } from "../uploads.js";
import { viewer } from "../viewer.js";

const HEADLINES = ["steel", "embodied_carbon", "utilisation", "clear_height", "covered_area"];
const sketch = { generator: null, parameters: {}, seed: 0, setting: "", view: "plain" };
const locked = new Set();
const site = {};
const anySeed = () => 1 + Math.floor(Math.random() * 99999);

export default async function generate(designId) {
  const generators = await get("generators");
  if (designId) {
    const { parameters, origin } = (await get(`designs/${designId}`)).design;
    Object.assign(sketch, { generator: origin.generator, parameters, seed: origin.seed, setting: origin.setting });
  }
  sketch.generator ??= Object.keys(generators)[0];
  const generator = generators[sketch.generator];
  const at = (action) => `generators/${sketch.generator}/${action}`;
  const body = () => ({ ...sketch, criterion: view.criterion, juror: view.juror });
  const keptFixed = () => ({ ...sketch, seed: anySeed(), parameters: Object.fromEntries([...locked].map((name) => [name, sketch.parameters[name]])) });
  const [orbit, figures, sliders, problem] = [viewer(), h(".figures"), h(""), h(".problem", { hidden: true })];

  const update = latest(async () => {
    try {
      const [model, { measures, taste }] = await Promise.all([send(`/api/${at("model")}`, body()), post(at("measures"), body())]);
      await orbit.load(await model.arrayBuffer(), sketch.view);
      const figure = (name, value, unit, title) => h(".figure", { title }, h("span.soft", words(name)), h("b", value, h("small", ` ${unit}`)));
      const headlines = HEADLINES.flatMap((name) => generator.measures.filter((measure) => measure.name === name));
      fill(figures,
        taste ? figure(`predicted ${view.criterion}`, signed(taste.score), `± ${taste.uncertainty.toFixed(1)}, above ${Math.round(100 * taste.better_than)}% of the study`, "")
          : figure(`predicted ${view.criterion}`, "–", "pick first", ""),
        (headlines.length ? headlines : generator.measures.slice(0, 4)).map(({ name, unit, meaning }) => figure(name, number(measures[name]), unit, meaning)));
      problem.hidden = !(measures.utilisation > 1);
      problem.textContent = "Some bars are overloaded even in the largest tube.";
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      fill(problem, error.message).hidden = false;
      fill(figures);
    }
  });

  function slider({ name, meaning, low, high, step, unit, choices }) {
    const lock = h("input", { type: "checkbox", checked: locked.has(name), title: "Keep this value in random designs", onchange: () => locked[lock.checked ? "add" : "delete"](name) });
    const set = (value) => { sketch.parameters[name] = value; update(); };
    const value = sketch.parameters[name];
    if (choices.length) return h(".slider", { title: meaning }, lock, h("span", words(name)), select(choices, value, set, name));
    const follow = ({ target }) => {
      if (!target.value || !target.validity.valid) return;
      (target === range ? typed : range).value = Number(Number(target.value).toPrecision(4));
      set(Number(target.value));
    };
    const bounds = { min: low, max: high, step: step === 1 ? 1 : "any", oninput: follow };
    const range = h("input", { type: "range", ...bounds, value, "aria-label": name });
    const typed = h("input", { type: "number", ...bounds, value: Number(value.toPrecision(3)), "aria-label": `${name} value` });
    return h(".slider", { title: meaning }, lock, h("span", words(name), unit && h("small.soft", ` ${unit}`)), range, typed);
  }

  function showSliders() {
    sketch.parameters = { ...Object.fromEntries(generator.parameters.map((each) => [each.name, each.default])), ...sketch.parameters };
    const groups = [...new Set(generator.parameters.map((each) => each.group))];
    fill(sliders, groups.map((group) => [h("h3", group), generator.parameters.filter((each) => each.group === group).map(slider)]));
    update();
  }

  async function shuffle() {
    sketch.parameters = await post(at("sample"), keptFixed());
    showSliders();
  }

  const fitTo = (part) => async ([[name, file]]) => {
    const files = Object.values({ ...site, [part]: [`${part}/${name}`, file] });
    sketch.setting = await post(`${await upload(files)}/site`);
    site[part] = [`${part}/${name}`, file];
    await shuffle();
  };
  const clearSite = () => { sketch.setting = ""; delete site.outline; delete site.columns; update(); };
  const ownFrames = async (files) => startJob(`${await upload(files)}/frames`);
  const count = numberInput(24, 1, 5000);
  const side = h("aside.side",
    h(".row", button("Keep this design", () => startJob(at("keep"), sketch), ".primary"), button("Shuffle", shuffle)),
    form(() => startJob(at("generate"), { ...keptFixed(), count: Number(count.value) }), h("button", "Add random designs"), count),
    h("p.soft", "Tick a parameter to keep its value in random designs."), sliders,
    sketch.generator === "frames" && [h("h3", "Your own"), h(".row", chooser("Plan outline", fitTo("outline"), {}), chooser("Columns", fitTo("columns"), {}),
      button("Clear", clearSite, ".plain"), chooser("Add a frame from lines", ownFrames))]);
  if (Object.keys(sketch.parameters).length) showSliders();
  else await shuffle();
  const views = tabs(generator.views.map((each) => [each, each]), sketch.view, (each) => { sketch.view = each; update(); });
  return { element: h("section.split.generate", h(".panel.live", h(".toolbar", views, problem), orbit.element, figures), side), changed() {}, leave: orbit.leave };
}
