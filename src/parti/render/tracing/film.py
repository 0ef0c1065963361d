"""From grainy amounts of light to a picture: denoising, exposure, bloom and a print's tone curve."""

import numpy as np
from numpy.typing import NDArray

from parti.render.tracing.lanes import Floats
from parti.render.tracing.look import Film

_LUMINANCE = np.array([0.2126, 0.7152, 0.0722], np.float32)
_KEY = 1.5  # the light on the print of a white surface that is lit as metered
_DYE = 0.88  # the tone curve deepens colours, and this takes that back
_VIGNETTE = 0.12
_EVENNESS = 0.17  # how far broad areas of shade and of sky are drawn towards the middle tone


def denoise(exposed: Floats, quickly: bool) -> Floats:
    """Intel's Open Image Denoise, guided by the surface colours and normals. Always on the CPU."""
    import mitsuba_oidn as oidn

    light, colours, normals = (np.ascontiguousarray(np.nan_to_num(exposed[:, :, k, :3])) for k in range(3))
    for guide in (colours, normals):  # ripples make them grainy, and the denoiser would keep that grain
        guide += (blur(guide, 0.9) - guide) * exposed[:, :, 2, 3:].clip(0, 1)
    denoiser = oidn.Device(oidn.DeviceType.CPU).new_filter("RT")
    clean = np.empty_like(light)
    for name, image in (("color", light), ("albedo", colours), ("normal", normals), ("output", clean)):
        denoiser.set_image(name, image)
    denoiser.hdr, denoiser.quality = True, oidn.Quality.Fast if quickly else oidn.Quality.High
    denoiser.execute()
    return clean


def meter(light: Floats, exposed: Floats) -> float:
    """The light that falls on the brighter surfaces, whatever their colour, so that snow stays white."""
    falling = light[::2, ::2] @ _LUMINANCE / (exposed[::2, ::2, 1, :3] @ _LUMINANCE + 0.01)
    solidity = np.square(exposed[::2, ::2, 2, :3]).sum(axis=2) + 1e-6
    return max(float(np.percentile(falling, 75, weights=solidity, method="inverted_cdf")), 1e-4)


def develop(light: Floats, metered: float, film: Film) -> NDArray[np.uint8]:
    """sRGB, (height, width, 3)."""
    height, width = light.shape[:2]
    light = light * np.float32(_KEY * film.exposure / metered)
    stops = np.log(np.maximum(light @ _LUMINANCE, 1e-4))
    down, across = np.ogrid[-1 : 1 : height * 1j, -1 : 1 : width * 1j]
    corners = _VIGNETTE * (across**2 + down**2).astype(np.float32)
    light *= np.exp(-_EVENNESS * (_broad_tones(stops) - np.median(stops)) - corners)[..., None]
    glare = np.minimum(light, 12)
    light += np.float32(film.bloom) * ((blur(glare, width / 250) + blur(glare, width / 40)) / 2 - glare)
    grey = (light @ _LUMINANCE)[..., None]
    shown = _print(np.maximum(grey + (light - grey) * np.float32(_DYE * film.saturation), 0))
    shown += np.float32(0.5) * (shown - blur(shown, 0.7))
    return np.asarray(shown.clip(0, 1) * 255 + 0.5, np.uint8)


def _print(light: Floats) -> Floats:
    """An S-curve that leaves middle grey where sRGB has it, and rolls bright colours off towards white."""
    raised = light ** np.float32(1.3)
    return np.asarray((raised / (raised + np.float32(0.44)) * np.float32(1.12)) ** np.float32(1 / 2.2))


def _broad_tones(stops: Floats) -> Floats:
    """A blur that stops at strong edges: He's guided filter, with the picture as its own guide."""
    reach = stops.shape[1] / 40
    mean = blur(stops, reach)
    variance = np.maximum(blur(stops * stops, reach) - mean * mean, 0)
    kept = variance / (variance + np.float32(0.8))
    return blur(kept, reach) * stops + blur(mean - kept * mean, reach)


def blur(picture: NDArray[np.floating], deviation: float) -> Floats:
    """Gaussian, at the same cost however wide."""
    import cv2

    height, width = picture.shape[:2]
    step = max(int(deviation / 2), 1)
    small = cv2.resize(picture, (-(-width // step), -(-height // step)), interpolation=cv2.INTER_AREA)
    return np.asarray(cv2.resize(cv2.GaussianBlur(small, (0, 0), deviation / step), (width, height)))
