"""Pretrained models, fetched once from the Hugging Face hub and then read from its cache."""

from pathlib import Path

from parti.compute.progress import notes
from parti.errors import ModelUnavailableError


def model_file(repository: str, filename: str) -> Path:
    """The local path of one file of a hub model. The network is used only when it is not cached."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    cached = try_to_load_from_cache(repository, filename)
    if isinstance(cached, str):
        return Path(cached)
    notes.info("Downloading %s of %s. This happens once.", filename, repository)
    try:
        return Path(hf_hub_download(repository, filename))
    except Exception as error:  # the hub client lets its HTTP library's errors through
        cause = str(error).strip().partition("\n")[0]
        raise ModelUnavailableError(
            f"The model {repository} could not be downloaded from huggingface.co ({cause}). "
            "Connect to the internet once, or point HF_HOME at a cache that holds it."
        ) from error


def model_folder(repository: str) -> Path:
    """A local folder with a model's settings and weights, for `from_pretrained`."""
    model_file(repository, "config.json")
    return model_file(repository, "model.safetensors").parent
