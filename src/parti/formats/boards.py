"""PDF boards as pictures, one a page."""

import threading
from collections.abc import Iterator
from pathlib import Path

from PIL.Image import Image

from parti.errors import PartiError

MAX_PAGES = 200
LONG_SIDE = 3000  # the captions of an A1 board stay legible
_pdfium = threading.Lock()  # PDFium may be used by one thread at a time


def read_pages(path: Path) -> Iterator[Image]:
    """Each page on white, in order."""
    import pypdfium2

    try:
        with _pdfium, pypdfium2.PdfDocument(path) as document:
            if len(document) > MAX_PAGES:
                raise PartiError(f"{path.name} has {len(document)} pages, over the limit of {MAX_PAGES}.")
            for page in document:
                yield page.render(scale=LONG_SIDE / max(page.get_size())).to_pil().convert("RGB")
                page.close()
    except pypdfium2.PdfiumError as error:
        cause = "locked by a password" if "password" in str(error).lower() else "damaged, or not a PDF"
        raise PartiError(f"{path.name} is {cause}.") from error
