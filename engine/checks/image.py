from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Literal

from engine.base.files import read_bytes
from engine.checks.passages import platform_rules
from engine.context import Context
from engine.kinds import BadInput, Check, Finding, Item, ItemError
from engine.platforms import images


class Image(Check):
    """A post's image must be readable, and must be there if its platform requires one."""

    kind = "image"
    example = "image: required"
    shorthand = "need"
    always = True
    mendable = False

    need: Literal["required", "optional"] = "optional"
    """`required` asks for an image also on a platform that would do without."""

    async def run(self, item: Item, ctx: Context) -> Sequence[Finding]:
        rules, image = await platform_rules(ctx), item.data.get("image")
        if not image:
            if rules.image == "required" or (self.need == "required" and rules.image != "none"):
                return [Finding(f"The post needs an image on {item.platform}, and has none. Give it one in `image`.")]
            return []
        if rules.image == "none":
            return [Finding(f"{item.platform} takes no image here. Remove `image`.")]
        try:
            facts = (ctx.storage / image).stat()
            _decode(ctx.storage / image, facts.st_size, facts.st_ctime_ns)
        except OSError:
            return [Finding(f"The image storage/{image} is missing. Name the picture again in `image`.")]
        except (BadInput, ItemError) as error:
            return [Finding(str(error))]
        return []


@lru_cache(maxsize=256)
def _decode(path: Path, *state: int) -> None:
    """An unchanged file is decoded once."""
    images.opened(read_bytes(path, images.MAX_IMAGE_BYTES), path.name)
