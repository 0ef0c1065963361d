// An orbitable 3D model with a section slider.
import { GLTFLoader, OrbitControls, THREE } from "/three.js";
import { fill, h, select, tabs } from "./dom.js";
import { walking } from "./walking.js";

const CUTS = { plan: [0, 1, 0], "cross section": [1, 0, 0], "long section": [0, 0, 1] };
const PLAN_CUT = 1.3; // metres above a floor
const KEYS = {
  forces: ["compression", "#1846a0, #609cd4, #b0b0b2, #ec8660, #b2182b", "tension"],
  utilisation: ["idle", "#b0b0b2, #f4d06f, #e8853a, #b2182b", "fully used"],
};

const dispose = (model) => model?.traverse((part) => { part.geometry?.dispose(); part.material?.dispose(); });

/** Draws the creases of a pale model, unless it is so detailed that finding them would stall the page. */
function outline(model, plane) {
  const meshes = model.getObjectsByProperty("isMesh", true);
  if (meshes.reduce((sum, mesh) => sum + (mesh.geometry.index?.count ?? 0), 0) > 300000) return;
  const ink = new THREE.LineBasicMaterial({ color: 0x1d1d1b, transparent: true, opacity: 0.4, clippingPlanes: [plane] });
  for (const mesh of meshes) {
    Object.assign(mesh.material, { polygonOffset: true, polygonOffsetFactor: 1, polygonOffsetUnits: 1 });
    mesh.add(new THREE.LineSegments(new THREE.EdgesGeometry(mesh.geometry, 35), ink));
  }
}

/** `wash` fades colours towards a white model, since those in BIM files are dark or garish. `lines` draws creases.
 *  The camera stands at `from`, in radii. `reach` frames so many metres round the origin, not the whole model. */
export function viewer({ wash = 0, lines = false, walk = false, from = [1.75, 1.5, 3.05], reach = 0, brightness = 1 } = {}) {
  let renderer;
  try { renderer = new THREE.WebGLRenderer({ antialias: true, alpha: true }); } catch {
    return { element: h(".viewer", h("p.empty", "This browser has no WebGL, so it cannot show 3D models.")), load() {}, leave() {} };
  }
  renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
  renderer.localClippingEnabled = true;
  Object.assign(renderer.shadowMap, { enabled: true, autoUpdate: false });
  const camera = new THREE.PerspectiveCamera(28);
  const controls = new OrbitControls(camera, renderer.domElement);
  const sun = Object.assign(new THREE.DirectionalLight(0xfff8ee, 1.7 * brightness), { castShadow: true });
  Object.assign(sun.shadow, { radius: 3 }).mapSize.set(2048, 2048);
  const ground = new THREE.Mesh(new THREE.PlaneGeometry(1, 1).rotateX(-Math.PI / 2), new THREE.ShadowMaterial({ opacity: 0.13 }));
  ground.receiveShadow = true;
  const lamp = new THREE.PointLight(0xfff4e4, 0, 0, 0.7); // carried indoors, where the sky alone lights every wall alike
  const scene = new THREE.Scene().add(new THREE.HemisphereLight(0xffffff, 0xb9b2a6, 1.9 * brightness), sun, sun.target, ground, camera.add(lamp));
  const [plane, bounds, isCut] = [new THREE.Plane(), new THREE.Box3(), { value: false }];
  let [model, framed, floors, storey, isInside, pending] = [null, { radius: 0 }, [], null, false, 0];

  function redraw() {
    pending ||= requestAnimationFrame(() => { pending = 0; renderer.render(scene, camera); });
  }

  function cut() {
    const normal = new THREE.Vector3(...CUTS[direction.value]);
    const [low, high] = [bounds.min.dot(normal), bounds.max.dot(normal)];
    isCut.value = slider.value < 1 && !isInside;
    plane.set(normal.negate(), isCut.value ? low + (high - low) * slider.value : high + 100 * (high - low) + 1);
    renderer.shadowMap.needsUpdate = true;
    redraw();
  }

  function cutAbove(chosen) {
    storey = chosen in floors ? chosen : null;
    if (storey !== null) {
      direction.value = "plan";
      slider.value = (floors[storey] + PLAN_CUT - bounds.min.y) / (bounds.max.y - bounds.min.y);
    }
    const choose = (each) => { slider.value = 1; walker?.stepOut(); cutAbove(each); };
    fill(storeys, floors.length > 0 && [h("span.soft", "Storey"), tabs([...floors.map((_, at) => [at, at + 1]), [null, "All"]], storey, choose)]);
    cut();
  }

  const hits = (ray) => ray.intersectObjects(model?.getObjectsByProperty("isMesh", true) ?? [], false);

  function floorAt(ray) {
    const hit = hits(ray).find(({ point }) => isInside || plane.distanceToPoint(point) > 0);
    return hit?.face.normal.clone().transformDirection(hit.object.matrixWorld).y > 0.7 && hit.point;
  }

  function step(inside) {
    isInside = inside;
    lamp.intensity = inside && lines ? 1.4 : 0;
    cut();
  }

  // Through a cut one sees the inside of walls; drawn dark, they read as solid, as in a section drawing.
  function showCutsDark(shader) {
    Object.assign(shader.uniforms, { isCut, wash: { value: wash } });
    const darken = "if (isCut && !gl_FrontFacing && gl_FragColor.a > 0.95) gl_FragColor.rgb = vec3(0.17, 0.16, 0.15);";
    const fade = "#include <color_fragment>\ndiffuseColor.rgb = mix(diffuseColor.rgb, vec3(0.8, 0.77, 0.72), wash);";
    const body = shader.fragmentShader.replace("#include <dithering_fragment>", darken).replace("#include <color_fragment>", fade);
    shader.fragmentShader = `uniform bool isCut;\nuniform float wash;\n${body}`;
  }

  function stage(radius, centre) {
    ground.position.set(centre.x, bounds.min.y - radius / 2000, centre.z);
    ground.scale.setScalar(8 * radius);
    sun.target.position.copy(centre);
    const lit = reach ? 3 * reach : radius;
    sun.position.set(-0.9, 2.6, 1.3).multiplyScalar(lit).add(centre);
    Object.assign(sun.shadow, { normalBias: lit / 250, bias: reach ? -0.001 : 0 }); // open ground would shade itself
    Object.assign(sun.shadow.camera, { left: -lit, right: lit, top: lit, bottom: -lit, near: lit, far: 7 * lit }).updateProjectionMatrix();
    Object.assign(camera, { near: radius / 20, far: radius * 60 }).updateProjectionMatrix();
    // Sliders should not make the view jump.
    if (Math.abs(Math.log(radius / framed.radius)) < 0.35 && centre.distanceTo(framed.centre) < 0.35 * radius) return;
    framed = { radius, centre };
    controls.target.copy(centre);
    const tallness = (bounds.max.y - bounds.min.y) / (2 * radius); // a tower fills more of the view than a roof
    camera.position.set(...from).multiplyScalar(radius * Math.max(1, 0.85 + 0.62 * tallness)).add(centre);
    controls.update();
  }

  async function load(glb, { colouring, floors: heights = [] }) {
    const loaded = (await new GLTFLoader().parseAsync(glb, "")).scene;
    const previous = model;
    walker?.stepOut();
    model = loaded;
    model.traverse((part) => {
      if (!part.material) return;
      Object.assign(part.material, { clippingPlanes: [plane], clipShadows: true, metalness: 0, roughness: 0.85, shadowSide: THREE.BackSide });
      if (part.isMesh) part.material.onBeforeCompile = showCutsDark;
      part.castShadow = part.receiveShadow = !part.material.transparent;
    });
    if (lines) outline(model, plane);
    scene.add(model);
    const { radius, center } = bounds.setFromObject(model).getBoundingSphere(new THREE.Sphere());
    if (reach) bounds.intersect(new THREE.Box3().setFromCenterAndSize(center.set(0, 2, 0), new THREE.Vector3(4, 2, 4).multiplyScalar(reach)));
    stage(reach || radius || 1, center);
    floors = heights;
    cutAbove(storey);
    // Freed only once the new model is drawn, so that its shaders are reused instead of compiled again.
    previous?.removeFromParent();
    requestAnimationFrame(() => dispose(previous));
    const [low, colours, high] = KEYS[colouring] ?? [];
    fill(key, low && [low, " ", h("i.ramp", { style: { background: `linear-gradient(90deg, ${colours})` } }), " ", high]);
    element.dataset.loaded = Number(element.dataset.loaded ?? 0) + 1;
  }

  const slider = h("input", { type: "range", min: 0, max: 1, step: 0.002, value: 1, oninput: () => cutAbove(null), "aria-label": "Section" });
  const direction = select(Object.keys(CUTS), "plan", () => cutAbove(null), "Direction of the cut");
  const [key, storeys, walker] = [h(".key.soft"), h(".row.storeys"), walk ? walking(camera, controls, floorAt, hits, step) : null];
  const element = h(".viewer", renderer.domElement, key, walker?.element, storeys, h(".row.section", h("span.soft", "Cut"), direction, slider));
  const watcher = new ResizeObserver(() => {
    if (!element.clientHeight) return;
    renderer.setSize(element.clientWidth, element.clientHeight, false);
    const aspect = element.clientWidth / element.clientHeight;
    Object.assign(camera, { aspect, zoom: Math.min(1.2, aspect) }).updateProjectionMatrix();
    redraw();
  });
  watcher.observe(element);
  controls.addEventListener("change", redraw);
  return { element, load, leave() { watcher.disconnect(); cancelAnimationFrame(pending); pending = 1; dispose(model); renderer.dispose(); renderer.forceContextLoss(); } };
}
