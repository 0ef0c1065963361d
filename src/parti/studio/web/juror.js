// The page behind a juror's private link.
import { ballotView } from "./ballot.js";
import { fill, h, select } from "./dom.js";

let criterion = "liking";
const controls = h(".row");
const view = ballotView({
  base: "api/pick",
  identity: () => ({}),
  wish: () => ({ criterion }),
  controls,
  onballot(ballot) {
    const choose = (value) => { criterion = value; view.refresh(); };
    fill(controls, h("span.soft", ballot.juror), ballot.id && !ballot.round && select(ballot.criteria, ballot.criterion, choose, "Criterion"));
  },
});
fill(document.getElementById("screen"), view.element);
