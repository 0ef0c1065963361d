// Designs in, criteria, and results out.
import { download, post } from "../api.js";
import { button, counted, field, fill, form, h, select } from "../dom.js";
import { refreshState, startJob, store, view } from "../store.js";
import { addFiles, adding, chooser } from "../uploads.js";

export default function study() {
  const [summary, criteria] = [h("p.soft"), h("table.list")];
  function show() {
    fill(summary, `${counted(store.state.count, "design")} in ${store.state.folder}. `, store.state.count > 1 && h("a", { href: "#pick" }, "Start picking"));
    fill(criteria, Object.entries(store.state.criteria).map(([name, question]) => h("tr", h("td", h("b", name)), h("td", question))));
  }
  const name = h("input", { placeholder: "Name, such as calm", required: true, maxLength: 60, "aria-label": "Criterion's name" });
  const question = h("input.long", { placeholder: "The question, such as: Which feels calmest?", maxLength: 200, "aria-label": "Question" });
  async function addCriterion() {
    view.criterion = await post("criteria", { name: name.value, question: question.value });
    name.value = question.value = "";
    await refreshState();
    show();
  }
  const subfolders = [["auto", "Decide for me"], ["entries", "Each is one design"], ["flat", "Each file is a design"]];
  const output = (title, text, onclick) => h("button.output", { onclick }, h("b", title), h("span.soft", text));
  show();
  return {
    element: h("section.page", h("h1", store.state.name), summary,
      h(".dropzone", h("h2", "Drop files or folders anywhere"),
        h("p.soft", "Pictures, PDF boards, 3D models, zips, Design Explorer tables, picks and ratings."),
        h(".row", chooser("Choose files", addFiles), chooser("Choose a folder", addFiles, { webkitdirectory: true }),
          h("a.button", { href: "#generate" }, "Generate designs"),
          field("Subfolders", select(subfolders, adding.subfolders, (value) => { adding.subfolders = value; })))),
      h("h1", "Export"),
      h(".outputs", output("Report", "The ranking, map and explanation on one page", () => download("export/report", view)),
        output("Ranking", "Every design's score, for Excel", () => download("export/ranking", view)),
        output("Design Explorer", "A zip of the table, pictures and models", () => startJob("archive", { criterion: view.criterion })),
        output("Log of picks", "Who picked what, and when", () => download("export/picks"))),
      h("h1", "Criteria"), criteria, form(addCriterion, name, question, h("button", "Add a criterion")),
      h("h1", "Measures"), h("p.soft", "Quick measures and picture embeddings are computed as designs arrive. The PHR2 paper's parts and depth take several seconds a picture."),
      h(".row", button("Measure parts and depth", () => startJob("measure", { phr2: true })))),
    changed: show,
  };
}
