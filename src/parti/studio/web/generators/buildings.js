// Buildings on the Generate screen: of one tile, as an assembly of many, or on the user's own footprint or massing.
import { post } from "../api.js";
import { button, fill, h, tabs, words } from "../dom.js";
import { chooser, upload } from "../uploads.js";

const SIDES = ["width", "depth"];
const ASSEMBLY = { width: 26, depth: 18 };
const PLANS = { ell: "L", tee: "T", you: "U", court: "courtyard" };

export default async function buildings(sketch, generator) {
  let { tile, decided } = await post("buildings/site", { setting: sketch.setting });
  const scale = h("");
  const isAssembly = () => SIDES.some((side) => sketch.parameters[side] > tile);

  async function useSetting(setting) {
    ({ decided } = await post("buildings/site", { setting }));
    for (const name of [...SIDES, ...decided]) sketch.locked.delete(name);
    await sketch.shuffle({ setting });
  }

  function resize(toAssembly) {
    for (const side of SIDES) sketch.locked[toAssembly ? "add" : "delete"](side);
    return sketch.shuffle({ parameters: toAssembly ? ASSEMBLY : {} });
  }

  const fitTo = (kind) => async (files) => useSetting(await post(`${await upload(files)}/building`, { kind }));

  function refresh() {
    const { width, depth } = sketch.parameters;
    if (decided.length) {
      const kind = decided.includes("roof") ? "massing" : "footprint";
      return fill(scale, h(".row", h("b", `Your ${kind}, ${width} × ${depth} m`), button("Clear", () => useSetting(""), ".plain")));
    }
    return fill(scale, tabs([[false, "One tile"], [true, "Assembly"]], isAssembly(), resize),
      h("p.soft", isAssembly() ? "Grown tile by tile, with floors and walls running through the joins. The time grows with the volume."
        : `A house of up to ${tile} m a side. An assembly can be of any size.`));
  }

  function parameters() {
    const shown = generator.parameters.filter(({ name }) => name === "storeys" || !decided.includes(name));
    return shown.map((each) => ({
      ...each,
      high: SIDES.includes(each.name) && !isAssembly() ? tile : each.high,
      choices: each.choices.map((choice) => [choice, PLANS[choice] ?? words(choice)]),
    }));
  }

  return {
    views: [["cutaway", "Cutaway"], ["whole", "Whole"], ["massing", "Massing"]],
    quick: ["massing"],
    viewing: { lines: true, walk: true },
    headlines: ["gross_area", "height", "compactness", "terrace_area"],
    reseed: "Another like it",
    parameters,
    refresh,
    above: scale,
    below: [h("h3", "Your own"), h(".row", chooser("Footprint", fitTo("footprint"), {}), chooser("Massing model", fitTo("massing"), {})),
      h("p.soft", "A closed plan outline to build on, or a 3D massing to fill with storeys and rooms.")],
  };
}
