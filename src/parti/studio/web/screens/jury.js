// Jurors, their links, and fair rounds.
import { download, get, post } from "../api.js";
import { button, counted, dialog, field, fill, form, h, latest, numberInput, signed } from "../dom.js";
import { loadSurvey, refreshState, startJob, view } from "../store.js";

export default async function jury() {
  const [jurors, rounds, sharing] = [h(""), h(""), h("p.soft")];
  const act = (path, body) => post(path, body).then(refreshState).then(show);

  function jurorRow({ name, picks, link, code, aside }) {
    const invite = () => {
      const renew = () => act("jurors/renew", { name }).then(() => shown.close());
      const shown = dialog(".sheet", h("h2", name), h("img", { src: code, alt: "QR code" }), h("p", h("a", { href: link, target: "_blank" }, link)),
        h("p.soft", "This link can pick as this juror and do nothing else."), button("Shut this link and make a new one", renew));
    };
    const lifted = aside.map((entry) => button(`aside from ${entry.name} ×`, () => act("jurors/aside", { name, design: entry.id, aside: false }), ".chip"));
    return h("tr", h("td", h("b", name), " ", lifted), h("td.soft", counted(picks, "pick")),
      h("td", h(".row.right", link && button("Link and QR code", invite),
        button("Ballots to send", () => download("jurors/ballots", { name, criterion: view.criterion })), button("Stand aside…", () => chooseEntry(name), ".plain"))));
  }

  async function chooseEntry(name) {
    const survey = await loadSurvey();
    const entry = h("input", { list: "entries", required: true, placeholder: "The entry's name", oninput: () => entry.setCustomValidity(survey.name.includes(entry.value) ? "" : "Choose an entry from the list.") });
    const submit = () => act("jurors/aside", { name, design: survey.id[survey.name.indexOf(entry.value)] }).then(() => shown.close());
    const names = h("datalist", { id: "entries" }, survey.name.slice(0, 5000).sort().map((value) => h("option", { value })));
    const shown = dialog(".sheet", h("h2", `${name} stands aside from`), form(submit, entry, names, h("button.primary", "Stand aside")));
  }

  async function showResults({ id }) {
    const rows = (await get(`rounds/${id}`)).map((entry, place) => h("tr", h("td", place + 1), h("td", entry.name),
      h("td", `${signed(entry.score)} ± ${entry.uncertainty.toFixed(2)}`), h("td.soft", `picked ${entry.picked} of ${entry.shown}`)));
    dialog(".sheet", h("h2", `Round ${id}`), h("p.soft", "From this round's picks alone, with every juror weighing the same."), h("table.list", rows));
  }

  function roundCard({ round, progress }) {
    const count = numberInput(Math.max(2, Math.round(round.designs.length / 4)), 2, round.designs.length);
    const started = progress.filter((each) => each.answered || !round.closed);
    const sure = () => !started.some((each) => each.answered && each.left) || confirm("Some jurors have not finished. Close the round all the same?");
    return h(".panel.round", h("h2", `Round ${round.id}: ${round.criterion}`),
      h("p.soft", `${round.designs.length} entries, each shown ${counted(round.showings, "time")}. ${round.closed ? "Closed." : "Open."}`),
      h("table.list", started.map(({ juror, answered, left }) => h("tr", h("td", juror), h("td", h("progress", { value: answered, max: answered + left })), h("td.soft", `${answered} of ${answered + left}`)))),
      h(".row", button("Results", () => showResults(round)), !round.closed && [
        form(() => sure() && act(`rounds/${round.id}/shortlist`, { count: Number(count.value) }), h("button", "Next round with the best"), count),
        button("Close the round", () => sure() && act(`rounds/${round.id}/close`), ".plain")]));
  }

  const show = latest(async () => {
    const state = await get("jury");
    sharing.textContent = (state.shared ? "Jurors on this network pick on their own phones, each by a private link. " : "For links and QR codes that work on this network, start the studio with --share. ")
      + "A juror elsewhere gets a file of ballots; drop the picks file they send back anywhere on the studio.";
    fill(jurors, h("table.list", state.jurors.map(jurorRow)));
    if (!rounds.querySelector("input:focus")) fill(rounds, state.rounds.reverse().map(roundCard));
  });

  const name = h("input", { placeholder: "Name", required: true, maxLength: 100, "aria-label": "Juror's name" });
  const [size, showings] = [numberInput(6, 2, 12), numberInput(3, 1, 50)];
  const addJuror = () => act("jurors", { name: name.value }).then(() => { name.value = ""; });
  const open = () => act("rounds", { criterion: view.criterion, size: Number(size.value), showings: Number(showings.value) });
  await show();
  return {
    element: h("section.page", h("h1", "Jurors"), sharing, jurors, form(addJuror, name, h("button", "Add a juror")),
      h("h1", "Rounds"), h("p.soft", "In a round, entries are anonymous, every juror sees each one equally often, and jurors weigh the same. While one is open, all ballots come from it."),
      form(open, h("button.primary", `Open a round on ${view.criterion}`), field("Entries on a ballot", size), field("Showings of each", showings)), rounds,
      h("h1", "The paper's questionnaire"), h("p.soft", "Adds the space frames paper's 130 forms, and opens its 65 fixed ballots for simplicity, complexity and practicality."),
      h(".row", button("Start the questionnaire", () => startJob("questionnaire")), button("Scores for Excel", () => download("export/scores")))),
    changed: show,
  };
}
