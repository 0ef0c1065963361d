// What the screens share: the study's state, whose taste is looked at, and the survey of all designs.
import { get, post } from "./api.js";

export const view = { criterion: "liking", juror: "", method: "default" };
export const store = { state: null, compared: new Set() };
export const events = new EventTarget();

let survey = { key: null };

/** Lists by place in the ranking, with `placeOf` an id, and `column(description)` to load values. */
export async function loadSurvey() {
  await refreshState();
  const key = JSON.stringify([store.state.revision, view]);
  if (survey.key !== key) survey = { key, loading: get("survey", view).then(indexed) };
  return survey.loading.catch((error) => { survey = { key: null }; throw error; });
}

function indexed(lists) {
  const placeOf = new Map(lists.id.map((id, place) => [id, place]));
  const loaded = new Map();
  async function load(description) {
    const { id, values, words } = await get("column", { kind: description.kind, name: description.name });
    const ordered = new Float64Array(lists.id.length).fill(NaN);
    id.forEach((each, row) => { if (placeOf.has(each)) ordered[placeOf.get(each)] = values[row] ?? NaN; });
    return { ...description, values: ordered, words };
  }
  const column = (description) => loaded.get(description) ?? loaded.set(description, load(description)).get(description);
  const count = lists.id.length;
  const [high, low] = [lists.score[0], lists.score[count - 1]];
  const height = Float32Array.from(lists.score, (score) => (high > low ? (score - low) / (high - low) : 0.5));
  return { ...lists, count, placeOf, column, height, hasVotes: lists.shown.some(Boolean) };
}

export async function refreshState() {
  const before = store.state;
  store.state = await get("state");
  events.dispatchEvent(new Event("state"));
  if (before && before.revision !== store.state.revision) events.dispatchEvent(new Event("change"));
}

export async function toggleMark(lists, id, mark) {
  const next = lists.marks[id] === mark ? null : mark;
  await post(`designs/${id}/mark`, { mark: next });
  lists.marks[id] = next;
}

export async function startJob(path, body) {
  const job = await post(path, body);
  await refreshState();
  return job;
}

export const isActive = (job) => ["waiting", "running", "stopping"].includes(job.state);

export const explanation = () => get("explanation", { criterion: view.criterion, juror: view.juror });
