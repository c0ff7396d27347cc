"""Run by a fresh install's Python, away from the checkout: does it do the main job?"""

import json
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

checkout = Path(__file__).resolve().parent.parent
sys.path.append(str(checkout / "tests"))
from client import Client  # noqa: E402

assert Path(find_spec("lsp_simplify").origin).is_relative_to(sys.prefix)
assert find_spec("torch") is None

command = [Path(sys.executable).with_name("lsp-simplify"), "check", "--format", "json", "-"]
output = subprocess.run(command, input=b"We utilize it.", stdout=subprocess.PIPE, check=True)
[finding] = json.loads(output.stdout)
assert (finding["suggestions"][0], finding["stage"]) == ("use", "context"), finding

spanish = b"Vamos a dilucidar el caso."
output = subprocess.run(
    [*command, "--stage=lexicon"], input=spanish, capture_output=True, check=True
)
assert json.loads(output.stdout)[0]["suggestions"][0] == "aclarar", output

with Client() as client:
    [diagnostic] = client.open("They built an edifice there.")
    assert "complexity" in client.hover(0, 16)
    assert client.fixes(diagnostic["range"])[0]["title"] == "an edifice → a building"

from lsp_simplify import paths  # noqa: E402

assert (paths.SHIPPED / "small" / "adapter_model.safetensors").is_file()
print("The installed package checks, explains and fixes.")
