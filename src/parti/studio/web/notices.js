// Background jobs, in the bar while they run, and as a notice when they end.
import { post, save } from "./api.js";
import { button, counted, h } from "./dom.js";
import { events, isActive, store } from "./store.js";

export const runningJobs = h(".jobs");
const cards = new Map();
let newestAtLoad;

function outcome({ state, title, result }) {
  if (state !== "done") return `${title} ${state}`;
  if (result?.added === undefined) return `${title}: done`;
  return `Added ${counted(result.added, "design")}${result.repeated ? `; ${result.repeated} already there` : ""}`;
}

function running(job) {
  const [step, bar] = [h("span"), h("progress")];
  const element = h(".job", h("", step, bar), button("Stop", () => post(`jobs/${job.id}/stop`), ".plain"));
  return { element, step, bar };
}

function finish(job, card) {
  card.finished = true;
  if (job.result?.download) save(job.result.download);
  card.element.remove();
  if (job.quiet && !job.problems.length) return;
  const lines = [...job.problems, ...job.notes];
  const isElsewhere = job.result?.added > 0 && !location.hash.startsWith("#strip");
  const notice = h(job.problems.length ? ".notice.bad" : ".notice",
    h(".row", h("b", outcome(job)), isElsewhere && h("a", { href: `#strip/added/${job.result.ids}` }, "Show"), button("Close", () => notice.remove(), ".plain")),
    lines.length > 0 && h("ul", lines.map((line) => h("li", line))));
  document.getElementById("notices").append(notice);
  if (!lines.length) setTimeout(() => notice.remove(), isElsewhere ? 6000 : 3000);
}

events.addEventListener("state", () => {
  const { jobs } = store.state;
  newestAtLoad ??= jobs.at(-1)?.id ?? 0;
  for (const job of jobs) {
    const isOldNews = job.id <= newestAtLoad && !isActive(job) && !(job.quiet && job.problems.length && job.id === newestAtLoad);
    const isIdleUpkeep = job.quiet && !job.total && !job.problems.length;
    if (!cards.has(job.id)) {
      if (isOldNews || isIdleUpkeep) continue;
      cards.set(job.id, running(job));
      runningJobs.append(cards.get(job.id).element);
    }
    const card = cards.get(job.id);
    if (isActive(job)) {
      card.step.textContent = job.total ? `${job.step}: ${job.done} of ${job.total}` : `${job.title}…`;
      if (job.total) card.bar.value = job.done / job.total;
    } else if (!card.finished) finish(job, card);
  }
});
