// New designs from the taste so far or, for an imported study, rows to run next.
import { get, save } from "../api.js";
import { button, field, fill, form, h, latest, numberInput, select, signed, words } from "../dom.js";
import { events, isActive, loadSurvey, startJob, store, view } from "../store.js";
import { tile } from "../tiles.js";

const wish = { count: 6, surprise: 0.2, limits: [], generator: "" };

export default async function suggest() {
  const survey = await loadSurvey();
  const [limits, results] = [h(".row"), h("")];
  const count = numberInput(wish.count, 1, 200);
  const go = h("button.primary", "Suggest");
  if (!survey.generators.includes(wish.generator)) wish.generator = "";
  let [shown, columns] = [null, await limitable()];

  async function limitable() {
    const source = wish.generator || (survey.generators.length === 1 && survey.generators[0]);
    if (!source) return survey.generators.length ? [] : survey.columns;
    const { parameters, measures } = await get(`generators/${source}`);
    return [...parameters, ...measures];
  }

  async function chooseGenerator(generator) {
    Object.assign(wish, { generator, limits: [] });
    columns = await limitable();
    showLimits();
  }

  function showLimits() {
    const names = [...columns].reverse().map(({ name, unit }) => [name, `${words(name)}${unit && ` (${unit})`}`]).sort();
    const add = () => {
      wish.limits.push({ name: ([/steel/i, /area/i].map((kind) => names.find(([name]) => kind.test(name))).find(Boolean) ?? names[0])[0], sign: "<", bound: "" });
      showLimits();
    };
    fill(limits, wish.limits.map((limit) => h(".row.limit",
      select(names, limit.name, (name) => { limit.name = name; }, "Limit on"),
      select([["<", "under"], [">", "over"], ["=", "equal to"]], limit.sign, (sign) => { limit.sign = sign; }, "Sign"),
      h("input", { value: limit.bound, required: true, size: 7, "aria-label": "Bound", oninput: ({ target }) => { limit.bound = target.value; } }),
      button("×", () => { wish.limits = wish.limits.filter((other) => other !== limit); showLimits(); }, ".plain"))),
    names.length > 0 && button("Add a limit", add));
  }

  function rows({ suggestions, table }) {
    const names = Object.keys(suggestions[0].parameters);
    return [
      h("p", "Parti cannot draw these itself. Run them in your own tool, then drop the results here. ",
        button("Download the rows", () => save(URL.createObjectURL(new Blob([table])), "suggested rows.csv"))),
      h(".panel.scrolling", h("table.list", h("tr", [...names, view.criterion, ""].map((name) => h("th", words(name)))),
        suggestions.map((each) => h("tr", names.map((name) => h("td", String(each.parameters[name]))),
          h("td", `${signed(each.score)}\u00a0±\u00a0${each.uncertainty.toFixed(2)}`), h("td", each.surprising && "surprise"))))),
    ];
  }

  const showResults = latest(async () => {
    const job = store.state.jobs.findLast(({ title }) => title === "Suggesting");
    go.disabled = Boolean(job && isActive(job));
    if (shown === (shown = `${job?.id} ${job?.state}`)) return;
    if (job?.state !== "done") return fill(results, job && h("p.empty", job.problems[0] ?? (isActive(job) ? "Searching…" : "")));
    if (!job.result.ids.length) return fill(results, job.result.suggestions.length > 0 && rows(job.result));
    const now = await loadSurvey();
    fill(results, h(".gallery.large", job.result.ids.map((id, at) => now.placeOf.has(id)
      && tile(now, now.placeOf.get(id), { note: job.result.suggestions[at].surprising && h("span.basis.surprise", "surprise") }))));
  });

  function start() {
    wish.count = Number(count.value);
    const written = wish.limits.map(({ name, sign, bound }) => `${name} ${sign} ${bound}`);
    startJob("suggest", { ...wish, generator: wish.generator || null, limits: written, criterion: view.criterion, juror: view.juror, seed: store.state.jobs.length });
  }

  const surprise = h("input", { type: "range", min: 0, max: 1, step: 0.1, value: wish.surprise, oninput: () => { wish.surprise = Number(surprise.value); } });
  const kinds = [["", "the best-liked kind"], ...survey.generators];
  showLimits();
  showResults();
  events.addEventListener("state", showResults);
  return {
    element: h("section.page", h("h1", "Suggest"),
      h("p.soft", "Designs that the picks so far say will be liked, unlike each other and unlike those you have seen. Surprises are the ones Parti knows least about."),
      form(start, go, field("How many", count), survey.generators.length > 1 && field("Of", select(kinds, wish.generator, chooseGenerator)),
        field("Share of surprises", surprise), limits), results),
    changed() {},
    leave: () => events.removeEventListener("state", showResults),
  };
}
