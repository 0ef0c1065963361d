// Standing in a model at eye height. A double click on a floor goes there, and dragging looks round.
import { THREE } from "/three.js";
import { button, fill, h } from "./dom.js";

const EYE = 1.55; // metres
const CRAMPED = 4; // metres to a wall
const OUTSIDE = "Double-click a floor to stand on it";

/** `floorAt(ray)` gives the point to stand on, if any, and `hits(ray)` all that it meets. `onstep(isInside)` follows each move. */
export function walking(camera, controls, floorAt, hits, onstep) {
  const element = h(".key.soft", OUTSIDE);
  let outside;

  function look(position, target, lens, isInside) {
    camera.position.copy(position);
    controls.target.copy(target);
    Object.assign(camera, lens).updateProjectionMatrix();
    Object.assign(controls, { enableZoom: !isInside, enablePan: !isInside, rotateSpeed: isInside ? -0.35 : 1 }).update();
    fill(element, isInside ? button("Step out", stepOut) : OUTSIDE);
    onstep(isInside);
  }

  function stepOut() {
    if (outside) look(...outside, false);
    outside = null;
  }

  /** Straight ahead, unless that faces a wall; then the longest view. */
  function outlook(eye, ahead) {
    const depth = (direction) => hits(new THREE.Raycaster(eye, direction))[0]?.distance ?? CRAMPED;
    if (depth(ahead) >= CRAMPED) return ahead;
    const round = Array.from({ length: 12 }, (_, step) => ahead.clone().applyAxisAngle(camera.up, (step * Math.PI) / 6));
    const depths = round.map(depth);
    return round[depths.indexOf(Math.max(...depths))];
  }

  controls.domElement.addEventListener("dblclick", ({ offsetX, offsetY, target }) => {
    const ray = new THREE.Raycaster();
    ray.setFromCamera(new THREE.Vector2((2 * offsetX) / target.clientWidth - 1, 1 - (2 * offsetY) / target.clientHeight), camera);
    const floor = floorAt(ray);
    if (!floor) return;
    outside ??= [camera.position.clone(), controls.target.clone(), { fov: camera.fov, near: camera.near }];
    const eye = floor.setY(floor.y + EYE);
    look(eye, outlook(eye, ray.ray.direction.setY(0).normalize()).setLength(0.01).add(eye), { fov: 72, near: 0.08 }, true);
  });
  return { element, stepOut };
}
