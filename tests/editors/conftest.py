import os
import sysconfig

import pytest


@pytest.fixture(scope="module")
def editor_env(tmp_path_factory):
    """An editor's environment: our server first on PATH, and none of the user's own config."""
    home = tmp_path_factory.mktemp("xdg")
    return {
        **os.environ,
        "PATH": os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]]),
        **{f"XDG_{kind}_HOME": str(home / kind) for kind in ("CONFIG", "DATA", "STATE")},
    }
