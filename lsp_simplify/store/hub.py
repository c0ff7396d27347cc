"""Gets a source's files: from the user's Hugging Face cache if they are there, or from the hub."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import huggingface_hub as hf
from huggingface_hub.errors import HfHubHTTPError, HFValidationError, OfflineModeIsEnabled
from huggingface_hub.utils.tqdm import tqdm

from lsp_simplify.errors import SimplifyError
from lsp_simplify.store.catalogue import Progress, Source, size_text


def cached(source: Source) -> Path | None:
    """The folder in the Hugging Face cache that has all of the source, if there is one."""
    with _explained(source.repo):
        found = [hf.try_to_load_from_cache(source.repo, file) for file in source.files]
    if not all(isinstance(path, str) for path in found):
        return None
    return Path(str(found[0])).parents[source.files[0].count("/")]


def describe(repo: str, patterns: Sequence[str]) -> Source:
    """The files of a model or an adapter that match these patterns."""
    with _explained(repo):
        listing = hf.model_info(repo, files_metadata=True, timeout=30).siblings or []
    files = [
        file
        for file in listing
        if "/" not in file.rfilename and any(fnmatch(file.rfilename, p) for p in patterns)
    ]
    if not any(file.rfilename.endswith(".safetensors") for file in files):
        wanted = next(pattern for pattern in patterns if ".safetensors" in pattern)
        raise SimplifyError(f"{repo} has no {wanted}. Check its name.")
    return Source(repo, tuple(f.rfilename for f in files), sum(f.size or 0 for f in files))


def download(source: Source, folder: Path, progress: Progress) -> Path:
    """Fills `folder` with the source's files, keeping any that it already has."""
    # A mirror of the hub may list files without their sizes.
    total = size_text(source.size) if source.size else "size unknown"
    message = f"Downloading {source.repo} ({total})"
    done = 0

    def advance(size: int) -> None:
        nonlocal done
        done += size
        if source.size:
            progress(message, min(done / source.size, 1.0))

    progress(message, 0.0 if source.size else None)
    for file in source.files:
        if (folder / file).is_file():
            advance((folder / file).stat().st_size)
            continue
        with _explained(source.repo):
            # With no network this fails at once, where the download would retry for a long time.
            hf.get_hf_file_metadata(hf.hf_hub_url(source.repo, file))
            hf.hf_hub_download(source.repo, file, local_dir=folder, tqdm_class=_bar(advance))
    return folder


def _bar(advance: Callable[[int], None]) -> type[tqdm]:
    """The hub reports progress only to a tqdm class. This one draws nothing."""

    class Bar(tqdm):
        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(*args, **{**options, "disable": True})  # type: ignore[no-untyped-call]

        def update(self, n: float | None = 1) -> None:
            advance(int(n or 0))

    return Bar


@contextmanager
def _explained(repo: str) -> Iterator[None]:
    """Turns the hub client's retry warnings and many kinds of failure into one line."""
    logger = logging.getLogger("huggingface_hub")
    level = logger.level
    logger.setLevel(logging.CRITICAL)
    try:
        yield
    except OfflineModeIsEnabled as error:
        raise SimplifyError(f"Cannot download {repo}: HF_HUB_OFFLINE is set. Unset it.") from error
    except HFValidationError as error:
        raise SimplifyError(f"{repo!r} is neither a folder nor a name on the hub.") from error
    except HfHubHTTPError as error:
        status = error.response.status_code
        advice = "Try later"
        if status in (401, 403, 404):
            advice = "Check its name; a gated model needs its terms accepted, and `hf auth login`"
        raise SimplifyError(f"Cannot download {repo}: the hub said {status}. {advice}.") from error
    except Exception as error:
        if isinstance(error, OSError) and error.errno and not isinstance(error, ConnectionError):
            raise  # The disk's fault, which the caller explains.
        raise SimplifyError(f"Cannot download {repo}. Check the network and try again.") from error
    finally:
        logger.setLevel(level)
