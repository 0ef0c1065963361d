// The frame around the screens: navigation, and whose taste is shown.
import { Refusal } from "./api.js";
import { button, fill, h, select } from "./dom.js";
import { runningJobs } from "./notices.js";
import { events, isActive, refreshState, store, view } from "./store.js";
import "./uploads.js";

const SCREENS = { pick: "Pick", map: "Map", browse: "Browse", suggest: "Suggest", generate: "Generate", jury: "Jury", study: "Study" };
const main = document.getElementById("screen");
const [navigation, choices, title] = [h("nav"), h(".row.choices"), h("span.study")];
const update = button("Show new results", () => show(), ".update");
let current = {};
let visit = 0;

// A screen gives its `element`, and may give `leave()`, and `changed()` to follow the study by itself.
async function show() {
  const [wanted, ...path] = location.hash.slice(1).split("/");
  const name = wanted in SCREENS || ["design", "strip"].includes(wanted) ? wanted : store.state.count || store.state.jobs.some((job) => isActive(job) && !job.quiet) ? "pick" : "study";
  const mine = ++visit;
  fill(navigation, Object.entries(SCREENS).map(([key, label]) => h("a", { href: `#${key}`, "aria-current": key === name }, label)));
  document.querySelector("dialog")?.close();
  current.leave?.();
  current = {};
  main.ariaBusy = true;
  let next;
  try { next = await (await import(`./screens/${name}.js`)).default(...path); } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    next = { element: h("p.empty", error.message), changed: show };
  }
  if (mine !== visit) return next.leave?.();
  current = next;
  update.hidden = true;
  main.ariaBusy = false;
  fill(main, next.element).scrollTo(0, 0);
}

let listed;
function showChoices() {
  const { name, criteria, jurors } = store.state;
  title.textContent = name;
  document.title = `${name} · Parti`;
  if (listed === (listed = JSON.stringify([criteria, jurors, view]))) return;
  const set = (key) => (value) => { view[key] = value; show(); };
  const whose = [["", "the jury"], ...jurors.map((juror) => [juror, juror])];
  fill(choices, update, select(Object.keys(criteria), view.criterion, set("criterion"), "Criterion"),
    jurors.length > 1 && select(whose, view.juror, set("juror"), "Whose taste"));
}

async function poll() {
  if (!document.hidden) await refreshState().catch(() => {});
  setTimeout(poll, store.state.sketch || store.state.jobs.some(isActive) ? 400 : 1500);
}

update.hidden = true;
fill(document.getElementById("bar"), h("a.brand", { href: "#" }, h("img", { src: "/web/icon.svg", alt: "" }), "Parti"), title, navigation, runningJobs, choices);
events.addEventListener("state", showChoices);
events.addEventListener("change", () => { if (current.changed) current.changed(); else update.hidden = false; });
events.addEventListener("reshow", show);
addEventListener("hashchange", show);
await refreshState();
show();
poll();
