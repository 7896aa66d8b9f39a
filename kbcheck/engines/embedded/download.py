"""Finds the embedded model's files: in the user's folder, in the cache, or by downloading and converting them once."""

import hashlib
import os
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from kbcheck.domain.errors import EndpointDown, InputError
from kbcheck.domain.text import digest

MODEL_NAME = "google/flan-t5-base"
MODEL_REVISION = "7bcac572ce56db69c1ea7c8af255c5d7c9672fc2"
_PUBLISHED = ("config.json", "spiece.model", "model.safetensors")
_CONVERTED = ("config.json", "spiece.model", "model.bin", "shared_vocabulary.json")
ADAPTER = Path(__file__).with_name("ask") / "adapter.safetensors"
"""Small additions to the model's weights that make it write questions. The repository's training/ folder makes them."""
ENTAILMENT_NAME = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
ENTAILMENT_REVISION = "6f5cf0a2b59cabb106aca4c287eed12e357e90eb"
_ENTAILMENT_FILES = ("config.json", "tokenizer.json", "model.safetensors")
_ENTAILMENT_SHA256 = "06d6fd89edd4f97816831626daafbdb0b029cf63bae8edc0bccab1d64e2e7707"
JUDGE_ADAPTER = Path(__file__).with_name("judge") / "adapter.safetensors"
"""Additions to the entailment model that make it judge a reply's sentences. They too come from training/."""
CRITIC_ADAPTER = ADAPTER.with_name("critic.safetensors")
"""Other additions to it, with which it rates the questions that flan-t5 proposes."""


class ModelUnavailable(EndpointDown):
    """The model can't be downloaded or kept. Nothing is judged without it, since the bot would get the blame."""


def cache_folder() -> Path:
    base = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or Path.home() / ".cache"
    return Path(base) / "kbcheck"


def model_files(folder: Path | None, adapter: Path | None = None) -> Path:
    """A folder that holds the converted model, with `adapter` worked in."""
    suffix = f"-{digest(adapter.read_bytes())[:16]}" if adapter else ""
    if folder is None:
        return _converted(
            f"flan-t5-base-int8{suffix}",
            lambda: _download(MODEL_NAME, MODEL_REVISION, _PUBLISHED, 990, "model.folder"),
            adapter,
        )
    if _holds(folder, _CONVERTED):
        if _holds(folder, (ADAPTER.name,)):
            raise InputError(
                f"model.folder is {folder}, a converted copy that can only write questions. Put "
                f"{', '.join(_PUBLISHED)} from https://huggingface.co/{MODEL_NAME} in its place."
            )
        return folder
    if not _holds(folder, _PUBLISHED):
        raise InputError(
            f"model.folder is {folder}, which holds no model. Put {', '.join(_PUBLISHED)} from "
            f"https://huggingface.co/{MODEL_NAME} there, or remove the setting to have them downloaded."
        )
    weights = (folder / "model.safetensors").stat()
    key = digest(os.fsencode(folder.resolve()), str(weights.st_size), str(weights.st_mtime_ns))
    return _converted(f"folder-{key[:16]}{suffix}", lambda: folder, adapter)


def takes_adapter(folder: Path | None) -> bool:
    """Not a copy that is converted already."""
    return folder is None or not _holds(folder, _CONVERTED)


def entailment_files(folder: Path | None) -> Path:
    """A folder that holds the entailment model as it was published. The judge's adapter fits no other."""
    if folder is None:
        return _download(ENTAILMENT_NAME, ENTAILMENT_REVISION, _ENTAILMENT_FILES, 380, "model.entailment_folder")
    if _holds(folder, _ENTAILMENT_FILES):
        with (folder / "model.safetensors").open("rb") as weights:
            if hashlib.file_digest(weights, "sha256").hexdigest() == _ENTAILMENT_SHA256:
                return folder
    raise InputError(
        f"model.entailment_folder is {folder}, which does not hold the judge's model. Put "
        f"{', '.join(_ENTAILMENT_FILES)} from https://huggingface.co/{ENTAILMENT_NAME}/tree/{ENTAILMENT_REVISION} "
        "there, or remove the setting to have them downloaded."
    )


def _holds(folder: Path, names: tuple[str, ...]) -> bool:
    return all(os.access(folder / name, os.R_OK) for name in names)


def _converted(name: str, source: Callable[[], Path], adapter: Path | None) -> Path:
    target = cache_folder() / name
    if _holds(target, _CONVERTED):
        return target
    from safetensors import SafetensorError

    from kbcheck.engines.embedded.convert import convert

    partial = target.with_name(f"{name}.partial")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(target.with_name(f"{name}.lock")):
            if not _holds(target, _CONVERTED):  # Another process may have done it while we waited.
                published = source()
                for leftover in (partial, target):
                    shutil.rmtree(leftover, ignore_errors=True)
                partial.mkdir()
                try:
                    convert(published, partial, adapter)
                    partial.rename(target)
                except (SafetensorError, ValueError, KeyError, RuntimeError) as error:
                    raise ModelUnavailable(
                        f"The files in {published} are damaged or not {MODEL_NAME} ({error}). "
                        "Delete them and download them again."
                    ) from None
                finally:
                    shutil.rmtree(partial, ignore_errors=True)  # On a full disk, the run needs the room back.
    except OSError as error:
        raise ModelUnavailable(
            f"The embedded model can't be saved in {target.parent} ({error.strerror or error}). "
            "Set XDG_CACHE_HOME to a writable folder with 500 MB free."
        ) from None
    return target


def _download(model: str, revision: str, names: tuple[str, ...], megabytes: int, setting: str) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    cached = [try_to_load_from_cache(model, name, revision=revision) for name in names]
    if all(isinstance(path, str) for path in cached):
        return Path(str(cached[0])).parent
    print(f"Downloading {model} from huggingface.co ({megabytes} MB, only this once).", file=sys.stderr)
    try:
        paths = [Path(hf_hub_download(model, name, revision=revision)) for name in names]
    except Exception as error:  # The hub's client passes on whatever its HTTP and storage libraries raise.
        raise ModelUnavailable(
            f"{model} could not be downloaded from huggingface.co ({type(error).__name__}). "
            f"Check the connection, or set {setting} to a copy of it."
        ) from None
    return paths[0].parent
