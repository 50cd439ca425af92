"""Prints constraints that hold each of the product's dependencies at the lowest version that it allows."""

import tomllib
from pathlib import Path

project = tomllib.loads(Path("pyproject.toml").read_text())["project"]
extras = project["optional-dependencies"]
for requirement in project["dependencies"] + extras["neural"] + extras["words"]:
    assert ">=" in requirement, f"{requirement} has no lower bound"
    print(requirement.replace(">=", "==", 1))
