"""From grainy amounts of light to a picture: denoising, exposure, bloom and a print's tone curve."""

import numpy as np
from numpy.typing import NDArray

from parti.render.tracing.lanes import Floats
from parti.render.tracing.look import Film

_LUMINANCE = np.array([0.2126, 0.7152, 0.0722], np.float32)
_MIDDLE_GREY = 0.16
_EVENNESS = 0.22  # how far broad areas of shade and of sky are drawn towards the middle tone


def denoise(exposed: Floats, quickly: bool) -> Floats:
    """Intel's Open Image Denoise, guided by the surface colours and normals. Always on the CPU."""
    import mitsuba_oidn as oidn

    light, colours, normals = (np.ascontiguousarray(np.nan_to_num(exposed[:, :, k, :3])) for k in range(3))
    denoiser = oidn.Device(oidn.DeviceType.CPU).new_filter("RT")
    clean = np.empty_like(light)
    for name, image in (("color", light), ("albedo", colours), ("normal", normals), ("output", clean)):
        denoiser.set_image(name, image)
    denoiser.hdr, denoiser.quality = True, oidn.Quality.Fast if quickly else oidn.Quality.High
    denoiser.execute()
    return clean


def develop(light: Floats, film: Film) -> NDArray[np.uint8]:
    """sRGB, (height, width, 3)."""
    stops = np.log(np.maximum(light @ _LUMINANCE, 1e-4))
    low, high = np.percentile(stops[::3, ::3], [25, 75])
    middle = np.float32((low + high) / 2)
    gain = np.exp(-middle - _EVENNESS * (_broad_tones(stops) - middle)) * np.float32(
        _MIDDLE_GREY * film.exposure
    )
    light = light * gain[..., None]
    glare = np.minimum(light, 12)
    width = light.shape[1]
    light += np.float32(film.bloom) * ((blur(glare, width / 250) + blur(glare, width / 40)) / 2 - glare)
    grey = (light @ _LUMINANCE)[..., None]
    light = np.maximum(grey + (light - grey) * np.float32(film.saturation), 0)
    shown = _print(light)
    shown += np.float32(0.45) * (shown - blur(shown, 0.7))
    return np.asarray(shown.clip(0, 1) * 255 + 0.5, np.uint8)


def _print(light: Floats) -> Floats:
    """An S-curve that leaves middle grey where sRGB has it, and rolls bright colours off towards white."""
    raised = light ** np.float32(1.2)
    return np.asarray((raised / (raised + np.float32(0.52)) * np.float32(1.04)) ** np.float32(1 / 2.2))


def _broad_tones(stops: Floats) -> Floats:
    """A blur that stops at strong edges: He's guided filter, with the picture as its own guide."""
    reach = stops.shape[1] / 40
    mean = blur(stops, reach)
    variance = np.maximum(blur(stops * stops, reach) - mean * mean, 0)
    kept = variance / (variance + np.float32(0.8))
    return blur(kept, reach) * stops + blur(mean - kept * mean, reach)


def blur(picture: Floats, deviation: float) -> Floats:
    import cv2

    height, width = picture.shape[:2]
    step = max(int(deviation / 2), 1)
    small = cv2.resize(picture, (-(-width // step), -(-height // step)), interpolation=cv2.INTER_AREA)
    return np.asarray(cv2.resize(cv2.GaussianBlur(small, (0, 0), deviation / step), (width, height)))
