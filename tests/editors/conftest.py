import os
import shutil
import sysconfig
from pathlib import Path

import pytest


@pytest.fixture(scope="module")
def editor_env(tmp_path_factory):
    """An editor's environment: our server first on PATH, and none of the user's own config."""
    home = tmp_path_factory.mktemp("xdg")
    # conda's code-server runs the first `node` on PATH, and works only with the one beside it.
    beside = [str(Path(found).parent) for found in [shutil.which("code-server")] if found]
    return {
        **os.environ,
        "PATH": os.pathsep.join([sysconfig.get_path("scripts"), *beside, os.environ["PATH"]]),
        "LSP_SIMPLIFY_CONFIG": str(home / "simplify"),
        **{f"XDG_{kind}_HOME": str(home / kind) for kind in ("CONFIG", "DATA", "STATE")},
    }
