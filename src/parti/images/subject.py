"""Telling a picture's subject from its backdrop or sky."""

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from parti.images.preparation import WORKING_SIZE, at_size


def find_subject(picture: Image.Image) -> NDArray[np.bool_] | None:
    """All but the transparent pixels, a plain backdrop and the sky. None if that is everything or nothing."""
    if picture.mode == "RGBA":
        subject = np.asarray(picture.getchannel("A")) >= 128
    else:
        pixels = np.asarray(at_size(picture, WORKING_SIZE))
        background = _backdrop(pixels)
        found = Image.fromarray(_sky(pixels) if background is None else background).convert("L")
        subject = np.asarray(found.resize(picture.size, Image.Resampling.BILINEAR)) < 128
    return subject if 0.001 < subject.mean() < 1 else None


def rim(pixels: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """The outermost pixels."""
    return np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])


def _backdrop(pixels: NDArray[np.uint8]) -> NDArray[np.bool_] | None:
    """The one flat colour that surrounds a render or drawing, if there is one."""
    edge = rim(pixels)
    colour = np.median(edge, axis=0).astype(np.int16)
    if np.mean(np.abs(edge - colour).max(axis=1) <= 4) < 0.7:
        return None
    same = np.abs(pixels - colour).max(axis=2) <= 4
    labels = cv2.connectedComponents(same.view(np.uint8), connectivity=4)[1]
    return np.asarray(same & np.isin(labels, np.unique(rim(labels))))


def _sky(pixels: NDArray[np.uint8]) -> NDArray[np.bool_]:
    """Smooth regions that hang from the top edge and are blue or light, and gaps of the same colour."""
    soft = cv2.GaussianBlur(pixels, (0, 0), 0.8).astype(np.float32)
    steps = np.hypot(cv2.Sobel(soft, -1, 1, 0), cv2.Sobel(soft, -1, 0, 1)).max(axis=2) / 8
    red, green, blue = np.moveaxis(soft, 2, 0)
    light = soft.min(axis=2) > max(120.0, 0.8 * float(np.percentile(soft.min(axis=2), 95)))
    skylike = ((blue > red + 12) & (blue > green - 8) & (blue > 90)) | (
        light & (blue > red - 14 - 20 * (red > 235))
    )
    smooth = cv2.morphologyEx((skylike & (steps < 6)).view(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3)))
    count, labels, boxes, _ = cv2.connectedComponentsWithStats(smooth, connectivity=4)
    top, area = boxes[:, cv2.CC_STAT_TOP], boxes[:, cv2.CC_STAT_AREA]
    hanging = (np.arange(count) > 0) & (top <= 2) & (area > 0.002 * labels.size)
    sky = hanging[np.asarray(labels, np.intp)]
    if not sky.any():
        return np.asarray(sky)
    # Wires, branches and cloud edges cut the sky up: take in what is close by and has one of its colours.
    shades = np.ravel_multi_index(tuple(np.moveaxis(pixels // 16, 2, 0)), (16, 16, 16))
    inside, everywhere = np.bincount(shades[sky], minlength=4096), np.bincount(shades.ravel(), minlength=4096)
    alike = (inside > 0.15 * everywhere)[shades] | sky
    bridged = cv2.morphologyEx(alike.view(np.uint8), cv2.MORPH_CLOSE, np.ones((3, 3)))
    labels = cv2.connectedComponents(bridged, connectivity=4)[1]
    sky = np.isin(labels, np.unique(labels[sky]))
    # A light patch that floats in the sky is a cloud.
    count, labels, boxes, _ = cv2.connectedComponentsWithStats((~sky).view(np.uint8))
    floats = boxes[:, cv2.CC_STAT_TOP] + boxes[:, cv2.CC_STAT_HEIGHT] < 0.7 * len(labels)
    pale = np.bincount(labels.ravel(), (skylike | light).ravel(), count) > 0.6 * boxes[:, cv2.CC_STAT_AREA]
    return np.asarray(sky | (floats & pale)[np.asarray(labels, np.intp)])
