// What the files that a design can be saved as are called.

const LABELS = {
  ".csv": "Cut list (CSV)", ".xlsx": "Cut list (Excel)", ".forces.glb": "GLB, by force", ".npz": "Volume (NPZ)",
  ".png": "Picture", ".preview.png": "Preview", ".ink.png": "Ink drawing", ".depth.png": "Depth map", ".lines.png": "Line map",
  ".labels.png": "Label map", ".svg": "Plan and elevation (SVG)",
};

export const fileLabel = (suffix) => LABELS[suffix] ?? suffix.slice(1).toUpperCase();
