// Gardens on the Generate screen: a brief, how it was read, and a preview.
import { get, post } from "../api.js";
import { button, fill, h } from "../dom.js";
import { IN_READING, readingView } from "../reading.js";
import { showStrip } from "../screens/strip.js";
import { GARDEN } from "../viewings.js";

const EXAMPLES = {
  "Lotus pond": "A hexagonal pavilion beside a lotus pond, with willows and a zigzag bridge, on a summer morning",
  "Dry court": "A studio in a courtyard with bamboo, Taihu rocks and a moon gate, no water",
  "秋日水榭": "秋天黄昏的水榭，旁有红枫和假山，隔水相望",
};

export default async function gardens(sketch, generator) {
  const terms = await get("gardens/choices");
  const [reading, read] = [h(".reading"), h("button", "Read the brief")];
  const text = h("textarea", {
    rows: 3, maxLength: 2000, required: true, placeholder: "Describe a garden, in English or Chinese", "aria-label": "Brief",
    onkeydown(event) {
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return; // Enter also ends a Chinese word
      event.preventDefault();
      brief.requestSubmit();
    },
  });
  let shown;

  const show = () => shown && fill(reading, readingView(shown, terms, sketch.parameters, (fields) => take(post("gardens/edit", fields), sketch.seed)));

  // An edit keeps the seed, so that little else changes.
  async function take(answer, seed) {
    read.disabled = reading.inert = true;
    try {
      const { reading: found, setting } = await answer;
      if (setting !== null) await sketch.shuffle({ setting, seed });
      shown = found;
    } finally {
      read.disabled = reading.inert = false;
      show();
    }
  }

  const readText = () => take(post("gardens/read", { text: text.value }));
  const examples = Object.entries(EXAMPLES).map(([label, example]) => button(label, () => { text.value = example; readText(); }, ".chip"));
  const brief = h("form.brief", { onsubmit(event) { event.preventDefault(); readText(); } }, text, h(".row", read, examples));
  if (sketch.setting) {
    shown = (await post("gardens/edit", JSON.parse(sketch.setting))).reading;
    text.value = shown.text;
  } else if (Object.keys(sketch.parameters).length) {
    shown = (await post("gardens/edit", {})).reading;
  } else {
    [text.value] = Object.values(EXAMPLES);
    await readText();
  }

  return {
    views: [[".preview.png", "Preview"], [".png", "Picture"], [".ink.png", "Ink"], [generator.views[0], "3D"]],
    viewing: GARDEN,
    batch: { label: "Add variations", count: 4, onstart: (job) => showStrip("gardens", [], job) },
    headlines: ["building_height", "building_width", "built_area", "water_area"],
    parameters: () => generator.parameters.filter(({ name }) => !IN_READING.includes(name)),
    refresh: show,
    above: [brief, reading],
  };
}
