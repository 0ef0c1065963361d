// Space frames on the Generate screen.
import { post } from "../api.js";
import { button, h } from "../dom.js";
import { startJob } from "../store.js";
import { chooser, upload } from "../uploads.js";

let site = {};

export default function frames(sketch, generator) {
  const fitTo = (part) => async ([[name, file]]) => {
    const files = { ...site, [part]: [`${part}/${name}`, file] };
    await sketch.shuffle({ setting: await post(`${await upload(Object.values(files))}/site`) });
    site = files;
  };
  const clearSite = () => { site = {}; sketch.replace({ setting: "" }); };
  const ownFrames = async (files) => startJob(`${await upload(files)}/frames`);
  return {
    quick: generator.views,
    headlines: ["steel", "embodied_carbon", "utilisation", "clear_height", "covered_area"],
    warning: ({ utilisation }) => utilisation > 1 && "Some bars are overloaded even in the largest tube.",
    batch: { label: "Add random designs", count: 24 },
    below: [h("h3", "Your own"), h(".row", chooser("Plan outline", fitTo("outline"), {}), chooser("Columns", fitTo("columns"), {}),
      button("Clear", clearSite, ".plain"), chooser("Add a frame from lines", ownFrames))],
  };
}
