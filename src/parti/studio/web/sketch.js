// The design on the Generate screen. Each generator keeps its own while other screens are open.
import { post } from "./api.js";
import { anySeed } from "./dom.js";

const sketches = new Map();

class Sketch extends EventTarget {
  parameters = {};
  seed = 0;
  setting = "";
  view = null;
  locked = new Set();

  constructor(generator) {
    super();
    this.generator = generator;
  }

  at(action) { return `generators/${this.generator}/${action}`; }

  toJSON() { return { parameters: this.parameters, seed: this.seed, setting: this.setting }; }

  /** The order for random designs that keep the ticked parameters. */
  random(seed = anySeed()) {
    return { seed, setting: this.setting, parameters: Object.fromEntries([...this.locked].map((name) => [name, this.parameters[name]])) };
  }

  /** Nothing changes if the generator refuses. Of two shuffles under way, the later counts. */
  async shuffle({ seed = anySeed(), setting = this.setting, parameters = {} } = {}) {
    const fixed = { ...this.random().parameters, ...parameters };
    const asked = (this.asked = post(this.at("sample"), { seed, setting, parameters: fixed }));
    const drawn = await asked;
    if (asked === this.asked) this.replace({ seed, setting, parameters: drawn });
  }

  replace(fields) {
    Object.assign(this, fields);
    this.dispatchEvent(new Event("replace"));
  }
}

export const sketchOf = (generator) => sketches.get(generator) ?? sketches.set(generator, new Sketch(generator)).get(generator);
