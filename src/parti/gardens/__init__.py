"""Jiangnan gardens: from a brief to a digital twin, a scene and its pictures."""
