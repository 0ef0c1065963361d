// An orbitable 3D model with a section slider.
import { GLTFLoader, OrbitControls, THREE } from "/three.js";
import { fill, h, select } from "./dom.js";

const CUTS = { plan: [0, 1, 0], "cross section": [1, 0, 0], "long section": [0, 0, 1] };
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

/** `wash` fades colours towards a white model, since those in BIM files are dark or garish. */
export function viewer(wash = 0) {
  let renderer;
  try { renderer = new THREE.WebGLRenderer({ antialias: true, alpha: true }); } catch {
    return { element: h(".viewer", h("p.empty", "This browser has no WebGL, so it cannot show 3D models.")), load() {}, leave() {} };
  }
  renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
  renderer.localClippingEnabled = true;
  Object.assign(renderer.shadowMap, { enabled: true, autoUpdate: false });
  const camera = new THREE.PerspectiveCamera(28);
  const controls = new OrbitControls(camera, renderer.domElement);
  const sun = Object.assign(new THREE.DirectionalLight(0xfff8ee, 1.7), { castShadow: true });
  Object.assign(sun.shadow, { radius: 3 }).mapSize.set(2048, 2048);
  const ground = new THREE.Mesh(new THREE.PlaneGeometry(1, 1).rotateX(-Math.PI / 2), new THREE.ShadowMaterial({ opacity: 0.13 }));
  ground.receiveShadow = true;
  const scene = new THREE.Scene().add(new THREE.HemisphereLight(0xffffff, 0xb9b2a6, 1.9), sun, sun.target, ground);
  const [plane, bounds, isCut] = [new THREE.Plane(), new THREE.Box3(), { value: false }];
  let [model, framed, axis, pending] = [null, 0, "plan", 0];

  function redraw() {
    pending ||= requestAnimationFrame(() => { pending = 0; renderer.render(scene, camera); });
  }

  function cut() {
    const normal = new THREE.Vector3(...CUTS[axis]);
    const [low, high] = [bounds.min.dot(normal), bounds.max.dot(normal)];
    isCut.value = slider.value < 1;
    plane.set(normal.negate(), low + (high - low) * (isCut.value ? slider.value : 2) + (isCut.value ? 0 : 1));
    renderer.shadowMap.needsUpdate = true;
    redraw();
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
    sun.position.set(-0.9, 2.6, 1.3).multiplyScalar(radius).add(centre);
    sun.shadow.normalBias = radius / 250;
    Object.assign(sun.shadow.camera, { left: -radius, right: radius, top: radius, bottom: -radius, near: radius, far: 7 * radius }).updateProjectionMatrix();
    Object.assign(camera, { near: radius / 20, far: radius * 60 }).updateProjectionMatrix();
    if (Math.abs(Math.log(radius / framed)) < 0.35) return; // sliders should not make the view jump
    framed = radius;
    controls.target.copy(centre);
    const tallness = (bounds.max.y - bounds.min.y) / (2 * radius); // a tower fills more of the view than a roof
    camera.position.set(1.75, 1.5, 3.05).multiplyScalar(radius * Math.max(1, 0.85 + 0.62 * tallness)).add(centre);
    controls.update();
  }

  async function load(glb, colouring) {
    const loaded = (await new GLTFLoader().parseAsync(glb, "")).scene;
    const previous = model;
    model = loaded;
    model.traverse((part) => {
      if (!part.material) return;
      Object.assign(part.material, { clippingPlanes: [plane], clipShadows: true, metalness: 0, roughness: 0.85, shadowSide: THREE.BackSide });
      if (part.isMesh) part.material.onBeforeCompile = showCutsDark;
      part.castShadow = part.receiveShadow = !part.material.transparent;
    });
    if (wash) outline(model, plane);
    scene.add(model);
    const { radius, center } = bounds.setFromObject(model).getBoundingSphere(new THREE.Sphere());
    stage(radius || 1, center);
    cut();
    // Freed only once the new model is drawn, so that its shaders are reused instead of compiled again.
    previous?.removeFromParent();
    requestAnimationFrame(() => dispose(previous));
    const [low, colours, high] = KEYS[colouring] ?? [];
    fill(key, low && [low, " ", h("i.ramp", { style: { background: `linear-gradient(90deg, ${colours})` } }), " ", high]);
    element.dataset.loaded = Number(element.dataset.loaded ?? 0) + 1;
  }

  const slider = h("input", { type: "range", min: 0, max: 1, step: 0.002, value: 1, oninput: cut, "aria-label": "Section" });
  const key = h(".key.soft");
  const element = h(".viewer", renderer.domElement, key,
    h(".row.section", h("span.soft", "Cut"), select(Object.keys(CUTS), axis, (value) => { axis = value; cut(); }, "Direction of the cut"), slider));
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
