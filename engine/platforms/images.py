"""A post's image: judged by its content, fitted to its platform, and kept under a name made from its bytes."""

import io
import math
from pathlib import Path
from typing import TYPE_CHECKING

from engine.base.errors import ItemError
from engine.base.files import MB, digest, write_atomically
from engine.kinds import Rules

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_IMAGE_BYTES = 20 * MB
MAX_PIXELS = 50_000_000
_ENDINGS = {"JPEG": ".jpg", "PNG": ".png", "GIF": ".gif"}


def keep(content: bytes, name: str, rules: Rules, storage: Path) -> str:
    """Store the image as it will be sent, and return its path inside storage/. Raises ItemError."""
    image = opened(content, name)
    ending = _ENDINGS.get(image.format or "")
    low, high = rules.image_ratio or (0, math.inf)
    too_large = len(content) > (rules.max_image_bytes or math.inf)
    # A camera's EXIF block tells where the photo was taken, and may turn it on its side.
    if not ending or too_large or image.getexif() or not low <= image.width / image.height <= high:
        content, ending = _fitted(image, low, high, rules.max_image_bytes or MAX_IMAGE_BYTES)
    relative = f"media/{digest(content)}{ending}"
    if not (storage / relative).is_file() or (storage / relative).read_bytes() != content:
        write_atomically(storage / relative, content)
    return relative


def opened(content: bytes, name: str) -> "Image":
    """Decode a whole image. Raises ItemError."""
    from PIL import Image

    try:
        image = Image.open(io.BytesIO(content), formats=[*_ENDINGS, "WEBP", "AVIF", "BMP", "TIFF"])
        if image.width * image.height > MAX_PIXELS:
            raise Image.DecompressionBombError
        image.load()
    except Image.DecompressionBombError:
        raise ItemError(f"The image {name} has over {MAX_PIXELS:,} pixels. Scale it down.") from None
    except (OSError, ValueError, SyntaxError):
        raise ItemError(f"{name} is not a readable image. Use a JPEG, PNG, GIF or WebP file.") from None
    return image


def _fitted(original: "Image", low: float, high: float, max_bytes: int) -> tuple[bytes, str]:
    from PIL import Image, ImageOps

    upright = ImageOps.exif_transpose(original).convert("RGBA")
    lossless = original.format in ("PNG", "GIF", "BMP")
    while True:
        width = max(upright.width, math.ceil(upright.height * low))
        height = max(upright.height, math.ceil(upright.width / high))
        canvas = Image.new("RGB", (width, height), "white")
        canvas.paste(upright, ((width - upright.width) // 2, (height - upright.height) // 2), upright)
        saved = io.BytesIO()
        profile = original.info.get("icc_profile") if original.mode in ("RGB", "RGBA") else None
        canvas.save(saved, "PNG" if lossless else "JPEG", quality=92, icc_profile=profile)
        if saved.tell() <= max_bytes:
            return saved.getvalue(), ".png" if lossless else ".jpg"
        upright = upright if lossless else ImageOps.scale(upright, 0.8)
        lossless = False
