"""The `model:` block of a playbook."""

from engine.base.options import Options


class ModelSettings(Options):
    """A model at an OpenAI-compatible endpoint. A step's own `model:` changes only the keys that it names."""

    name: str | None = None
    """The model's name at the endpoint."""
    concurrency: int = 4
    """Requests at a time."""

    def overridden(self, other: "ModelSettings | str | None") -> "ModelSettings":
        """These settings with a step's `model:` laid over them."""
        if isinstance(other, str):
            other = ModelSettings(name=other)
        return self.model_copy(update={key: getattr(other, key) for key in other.model_fields_set}) if other else self
