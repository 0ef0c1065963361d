import { button, dialog, fill, h } from "./dom.js";

/** A design's pictures, full screen. A click shows one at its own size; arrow keys turn the pages. */
export function zoom(addresses, start = 0, ...actions) {
  let page = start;
  const stage = h(".stage");
  const count = h("span");
  const turn = (step) => {
    page = (page + step + addresses.length) % addresses.length;
    count.textContent = `${page + 1} of ${addresses.length}`;
    stage.classList.remove("enlarged");
    fill(stage, h("img", { src: addresses[page], alt: "", onclick: enlarge }));
  };
  function enlarge({ offsetX, offsetY, target }) {
    const [across, down] = [offsetX / target.clientWidth, offsetY / target.clientHeight];
    stage.classList.toggle("enlarged");
    stage.scrollTo(across * stage.scrollWidth - innerWidth / 2, down * stage.scrollHeight - innerHeight / 2);
  }
  const paging = addresses.length > 1 && [button("←", () => turn(-1)), count, button("→", () => turn(1))];
  const shown = dialog(".zoom", stage, h("footer.row", paging, actions));
  shown.onkeydown = ({ key }) => ({ ArrowLeft: () => turn(-1), ArrowRight: () => turn(1) })[key]?.();
  turn(0);
  return shown;
}
