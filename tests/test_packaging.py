import ast
import inspect
import re
import subprocess
import sys
import tomllib
from collections import Counter
from importlib.metadata import packages_distributions
from pathlib import Path

import pictale

ROOT = Path(__file__).parents[1]


def canonical(requirement):
    return re.match(r"[\w-]+", requirement)[0].lower().replace("_", "-")


def imported():
    for file in ROOT.glob("src/**/*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield node.module


def test_what_is_declared_is_what_is_imported():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = project["optional-dependencies"]
    declared = project["dependencies"] + extras["cluster"] + extras["syntax"]
    modules = {name.partition(".")[0] for name in imported()} - sys.stdlib_module_names
    owners = packages_distributions()
    # pydantic pins its own core.
    used = {canonical(owners[name][0]) for name in modules - {"pictale", "pydantic_core"}}
    used.add("pip")  # It is run as a program, to fetch the speaker encoder.
    used.add("spacy-pkuseg")  # spaCy's Chinese pipeline imports it.
    assert used == set(map(canonical, declared))


def test_onnx_runtime_keeps_no_report_for_its_makers(tmp_path):
    home = tmp_path / "home"
    home.mkdir()
    # It also keeps quiet wherever a variable such as CI is set.
    environment = {"HOME": str(home), "PYTHONPATH": str(ROOT / "src")}
    program = (
        "import numpy; from pictale.transcription.vad import detect_speech; "
        "detect_speech(numpy.zeros(16000, 'f4'))"
    )
    subprocess.run([sys.executable, "-c", program], env=environment, check=True)
    assert not list(home.rglob("*onnxruntime*"))


def test_no_two_classes_have_one_name():
    trees = (ast.parse(file.read_bytes()) for file in ROOT.glob("src/**/*.py"))
    names = Counter(x.name for tree in trees for x in tree.body if isinstance(x, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


def test_a_notebook_can_show_every_public_signature():
    """Python evaluates annotations on demand, and fails on a name that only mypy imports."""
    public = [getattr(pictale, name) for name in pictale.__all__]
    classes = [x for x in public if inspect.isclass(x) and not issubclass(x, Exception)]
    methods = [x for each in classes for _, x in inspect.getmembers(each, inspect.isfunction)]
    own = [x for x in filter(inspect.isfunction, public + methods) if "pictale" in x.__module__]
    assert all(isinstance(inspect.signature(x), inspect.Signature) for x in own + classes)
