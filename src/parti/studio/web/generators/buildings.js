// Buildings on the Generate screen: of one tile, as an assembly of many, or on the user's own footprint or massing.
import { post } from "../api.js";
import { fill, h, select, tabs, words } from "../dom.js";
import { chooser, upload } from "../uploads.js";
import { BUILDING } from "../viewings.js";

const SIDES = ["width", "depth"];
const ASSEMBLY = { width: 26, depth: 18 };
const HOUSE_STOREYS = 6;
const UNITS = ["m", "cm", "mm", "ft", "in"];
const PLANS = { ell: "L", tee: "T", you: "U", court: "courtyard" };
const MODES = [["tile", "House"], ["assembly", "Assembly"], ["own", "Your own form"]];

export default async function buildings(sketch, generator) {
  let { tile, decided } = await post("buildings/site", { setting: sketch.setting });
  const [about, unit] = [h(".about"), select([["", "Its own units"], ...UNITS], "", () => {}, "Units of the file")];
  const above = h(".modes");
  const mode = () => (decided.length ? "own" : SIDES.some((side) => sketch.parameters[side] > tile) ? "assembly" : "tile");
  if (mode() === "assembly") SIDES.forEach((side) => sketch.locked.add(side));

  async function startOver(setting, parameters = {}) {
    ({ decided } = await post("buildings/site", { setting }));
    for (const name of [...SIDES, ...decided]) sketch.locked[name in parameters ? "add" : "delete"](name);
    await sketch.shuffle({ setting, parameters });
  }

  function choose(next) {
    if (next === "own" || next === mode()) return describe(next);
    return startOver(decided.length ? "" : sketch.setting, next === "assembly" ? ASSEMBLY : {});
  }

  const fitTo = (kind) => async (files) => startOver(await post(`${await upload(files)}/building`, { kind, unit: unit.value || null }));

  function describe(shown) {
    const { width, depth } = sketch.parameters;
    const given = decided.length > 0 && `Your ${decided.includes("roof") ? "massing" : "footprint"} is ${width} × ${depth} m.`;
    fill(about, {
      tile: h("p.soft", `One tile of the model: up to ${tile} m a side.`),
      assembly: h("p.soft", "Grown tile by tile, with floors and walls running through the joins. The time grows with the volume."),
      own: [h("p.soft", given || "A closed plan outline to build on, or a 3D massing to fill with storeys and rooms."),
        h(".row", chooser("Footprint", fitTo("footprint"), {}), chooser("Massing model", fitTo("massing"), {}), unit)],
    }[shown]);
  }

  function parameters() {
    const highs = mode() === "tile" ? { width: tile, depth: tile, storeys: Math.max(HOUSE_STOREYS, sketch.parameters.storeys) } : {};
    return generator.parameters.filter(({ name }) => name === "storeys" || !decided.includes(name)).map((each) => ({
      ...each,
      high: highs[each.name] ?? each.high,
      choices: each.choices.map((choice) => [choice, PLANS[choice] ?? words(choice)]),
    }));
  }

  return {
    views: [["cutaway", "Cutaway"], ["whole", "Whole"], ["massing", "Massing"]],
    quick: ["massing"],
    viewing: BUILDING,
    headlines: ["gross_area", "height", "terrace_area", "roof_slope"],
    reseed: "Another like it",
    parameters,
    refresh() { fill(above, tabs(MODES, mode(), choose), about); describe(mode()); },
    above,
  };
}
