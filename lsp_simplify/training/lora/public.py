"""Fetches the public training data, pinned by commit and checksum."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import pooch
from requests import RequestException

from lsp_simplify import paths
from lsp_simplify.errors import SimplifyError
from lsp_simplify.store.catalogue import Progress
from lsp_simplify.store.staging import exclusive
from lsp_simplify.training.lora.recipe import Recipe

HOST = "https://raw.githubusercontent.com"


class DataSet(NamedTuple):
    repository: str
    commit: str
    licence: str
    files: dict[str, str]
    """The SHA-256 of each file, by its path in the repository."""


# By the folder that `corpora` reads each from.
DATA_SETS = {
    "complex": DataSet(
        "MMU-TDMLab/CompLex",
        "4b31c2bd34da4c1265f9db3d727d95ee23099f14",
        "CC BY 4.0",
        {
            "train/lcp_single_train.tsv": (
                "12142b2653edfbedf27452e9b0e9d14d2808a90950319a013b91245d567379e0"
            ),
            "train/lcp_multi_train.tsv": (
                "8bd1e51343ac36e975deed6ee45926d0fd91a3fe2dd0f94cc37272b69441b2df"
            ),
            "trial/lcp_single_trial.tsv": (
                "67bb6ef05cb1a690eb78a948592ef8693fbf8f5db451762522ecb02e8e47d9ab"
            ),
        },
    ),
    "word-complexity-lexicon": DataSet(
        "mounicam/lexical_simplification",
        "85788879c1a234e8cdf11b9425f3e65d8e3fe43e",
        "MIT",
        {
            "word_complexity_lexicon/lexicon.tsv": (
                "7ad33674ec8ca2e8b594b02435c921fafa072d6b4cd14de0238fa2ca90212a83"
            ),
        },
    ),
    "swords-coinco": DataSet(
        "p-lambda/swords",
        "04ca75370d0ce098a7f4db68240fc8e79a4f7b3b",
        "CC BY 3.0 US",
        {
            "assets/public/raw/data/coinco/coinco_patched.xml.gz": (
                "7f2b817a02a40bc9d8eb963acaeebe321902a3f3f86e3953e1d6d9279a8247d1"
            ),
            "assets/parsed/swords-v1.1_dev.json.gz": (
                "bc3570786455a05f11fcb4fc7f54e117642d5fb5e98f19355028c5c7ee00c954"
            ),
            "assets/parsed/swords-v1.1_test.json.gz": (
                "f94b6b73c52fd4bd549180bc119d44e9f9097ec78240a8b42363add158e58480"
            ),
        },
    ),
}


def fetch(recipes: Sequence[Recipe], progress: Progress) -> Path:
    """A data folder with the sets that these steps read. Files that are already right are kept."""
    needed = {
        "complex": True,  # Its trial rows measure every run.
        "word-complexity-lexicon": any(recipe.rating_epochs for recipe in recipes),
        "swords-coinco": any(recipe.substitute_epochs for recipe in recipes),
    }
    pooch.get_logger().setLevel(logging.ERROR)
    data = paths.cache_dir() / "data"
    with exclusive(data.parent, data.name, progress):
        for name, data_set in DATA_SETS.items():
            if needed[name]:
                progress(f"Fetching {data_set.repository} ({data_set.licence})", None)
                _fetch(data_set, data / name)
    return data


def _fetch(data_set: DataSet, folder: Path) -> None:
    for file, checksum in data_set.files.items():
        url = f"{HOST}/{data_set.repository}/{data_set.commit}/{file}"
        try:
            pooch.retrieve(url, f"sha256:{checksum}", Path(file).name, folder)
        except RequestException as error:
            raise SimplifyError(
                f"Cannot download {url}. Check the network, or give the files with --data."
            ) from error
        except ValueError as error:
            raise SimplifyError(
                f"{url} has the wrong checksum. Try again, or give the files with --data."
            ) from error
