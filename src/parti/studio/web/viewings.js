// How the 3D viewer shows each kind of design.

export const BUILDING = { lines: true, walk: true, from: [2.4, 2.5, 3] };
export const GARDEN = { walk: true, from: [1.1, 2, 3.6], reach: 11, brightness: 1.6 };
