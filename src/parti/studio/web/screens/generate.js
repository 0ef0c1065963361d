// Any generator's sliders and live view. What is particular to one is in generators/.
import { get } from "../api.js";
import { anySeed, button, fill, form, h, numberInput, tabs } from "../dom.js";
import buildings from "../generators/buildings.js";
import frames from "../generators/frames.js";
import gardens from "../generators/gardens.js";
import { liveView } from "../live.js";
import { sketchOf } from "../sketch.js";
import { sliders } from "../sliders.js";
import { startJob } from "../store.js";

const PANELS = { frames, buildings, gardens };
let chosen;

/** `argument` is a generator's name, or the id of a design to start from. */
export default async function generate(argument) {
  const { names, latest } = await get("generators");
  chosen = names.includes(argument) ? argument : chosen ?? latest ?? names[0];
  if (Number(argument)) {
    const { parameters, origin: { generator, seed, setting } } = (await get(`designs/${argument}`)).design;
    Object.assign(sketchOf((chosen = generator)), { parameters, seed, setting });
  }
  history.replaceState(null, "", `#generate/${chosen}`);
  const [sketch, generator] = [sketchOf(chosen), await get(`generators/${chosen}`)];
  const panel = {
    views: generator.views.map((each) => [each, each]),
    quick: [],
    batch: { label: "Add random designs", count: 12 },
    parameters: () => generator.parameters,
    ...(await PANELS[chosen]?.(sketch, generator)),
  };
  if (!Object.keys(sketch.parameters).length) await sketch.shuffle();

  const [live, controls] = [liveView(sketch, generator, panel), h("")];
  function refresh() {
    sketch.parameters = { ...Object.fromEntries(generator.parameters.map((each) => [each.name, each.default])), ...sketch.parameters };
    fill(controls, sliders(panel.parameters(), sketch, live.update));
    panel.refresh?.();
    live.update();
  }
  sketch.addEventListener("replace", refresh);
  refresh();

  const count = Object.assign(numberInput(panel.batch.count, 1, 5000), { ariaLabel: "How many" });
  async function addMany() {
    const job = await startJob(sketch.at("generate"), { ...sketch.random(), count: Number(count.value) });
    panel.batch.onstart?.(job);
  }
  const actions = h(".actions",
    h(".row", button("Keep this design", () => startJob(sketch.at("keep"), sketch), ".primary"), button("Shuffle", () => sketch.shuffle()),
      panel.reseed && button(panel.reseed, () => sketch.replace({ seed: anySeed() }))),
    form(addMany, h("button", panel.batch.label), count));
  const chooser = h(".chooser", tabs(names.map((name) => [name, name]), chosen, (name) => { location.hash = `generate/${name}`; }));
  const settings = h(".settings", panel.above, controls, h("p.soft", "Tick a parameter to keep its value in random designs."), panel.below);
  return {
    element: h("section.split.generate", chooser, live.element, actions, settings),
    changed() {},
    leave() { sketch.removeEventListener("replace", refresh); live.leave(); },
  };
}
