"""The JSON schema of [tool.cuwheel], against a real validator and cuwheel's own checks."""

import json
import random
import re
import runpy
from dataclasses import dataclass
from typing import Literal

import pytest
from jsonschema import Draft7Validator

from cuwheel._config.archs import Archs
from cuwheel._config.pyproject import tomllib
from cuwheel._config.settings import merge_settings
from cuwheel._messages import UserError
from cuwheel._setuptools.extension import from_table
from harness import PROJECTS, REFERENCE, REPOSITORY

GENERATOR = runpy.run_path(str(REPOSITORY / "ci/schema.py"))
SCHEMA = json.loads(GENERATOR["PATH"].read_text(encoding="utf-8"))
KEYS = SCHEMA["properties"]["tool"]["properties"]["cuwheel"]["properties"]
EXTENSION = '[[tool.cuwheel.extension]]\nname = "a.b"\n'
KERNEL = '[[tool.cuwheel.kernel]]\nname = "a.b"\n'


def errors(document):
    return [error.message for error in Draft7Validator(SCHEMA).iter_errors(document)]


def cuwheel_accepts(table):
    try:
        merge_settings({}, {}, table)
        from_table(table, [])
    except UserError:
        return False
    return True


def test_the_schema_is_current():
    Draft7Validator.check_schema(SCHEMA)
    assert GENERATOR["schema"]() == SCHEMA, "Run: python ci/schema.py"


def test_the_projects_in_the_repository_are_valid():
    files = [
        *PROJECTS.glob("*/pyproject.toml"),
        *REPOSITORY.glob("builder/src/**/project.toml"),
        REFERENCE / "pyproject.toml",
        REPOSITORY / "pyproject.toml",
    ]
    assert len(files) > 10
    for file in files:
        assert errors(tomllib.loads(file.read_text(encoding="utf-8"))) == [], file


def test_the_tables_in_the_docs_are_valid():
    pages = [*REPOSITORY.glob("docs/**/*.md"), *REPOSITORY.glob("*/README.md")]
    text = "".join(page.read_text(encoding="utf-8") for page in [REPOSITORY / "README.md", *pages])
    blocks = re.findall(r"^```toml\n(.*?)^```$", text, re.M | re.S)
    assert len(blocks) > 5
    for block in blocks:
        assert errors(tomllib.loads(block)) == [], block


@pytest.mark.parametrize(
    "line",
    [
        "archs = 90",
        'archs = [80, 8.6, "90+PTX"]',
        "cuda = false",
        "lto = true",
        "verbose = true",
        "jobs = 4",
        'cache-size = "1.5GiB"',
        "toolkit-version = 12.9",
        'launcher = ["env", "sccache"]',
    ],
)
def test_settings_may_use_the_types_of_toml(line):
    document = tomllib.loads(f"[tool.cuwheel]\n{line}")
    assert errors(document) == [] and cuwheel_accepts(document["tool"]["cuwheel"])


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ('[tool.cuwheel]\narch = "90"', "'arch'"),
        ('[tool.cuwheel]\nbuild-type = "fast"', "'fast'"),
        ("[tool.cuwheel]\ncuda = true", "True"),
        ("[tool.cuwheel]\njobs = 0", "0"),
        ('[tool.cuwheel]\ncache-size = "large"', "'large'"),
        ('[[tool.cuwheel.extension]]\nsources = ["a.cu"]', "'name'"),
        (EXTENSION + 'source = ["a.cu"]', "'source'"),
        (EXTENSION + 'sources = "a.cu"', "'a.cu'"),
        (EXTENSION + 'cpu = "emulated"', "'emulated'"),
        (EXTENSION + 'optional = "true"', "'true'"),
        (EXTENSION + 'cuda-libraries = ["-lcublas"]', "'-lcublas'"),
        (KERNEL + 'format = "cubin"', "'cubin'"),
        (KERNEL + 'cpu = "emulate"', "'cpu'"),
    ],
)
def test_a_mistake_is_refused_by_both(text, named):
    document = tomllib.loads(text)
    (error,) = errors(document)
    assert named in error
    assert not cuwheel_accepts(document["tool"]["cuwheel"])


def test_cuwheel_accepts_any_mix_of_the_choices_offered():
    rng = random.Random(0)

    def pick(properties):
        return {key: rng.choice(form["enum"]) for key, form in properties.items() if "enum" in form}

    for _ in range(50):
        table = pick(KEYS)
        for array in ("extension", "kernel"):
            table[array] = [{"name": f"a.{array}", **pick(KEYS[array]["items"]["properties"])}]
        assert errors({"tool": {"cuwheel": table}}) == [] and cuwheel_accepts(table), table


def test_nested_tables_and_unions_follow_from_their_types():
    @dataclass
    class Inner:
        file_names: tuple[str, ...]
        gpus: Archs | None = None

    @dataclass
    class Outer:
        inner: tuple[Inner, ...] = ()
        mode: bool | Literal["auto"] = "auto"

    valid = Draft7Validator(GENERATOR["of_type"](Outer)).is_valid
    assert valid({"inner": [{"file-names": ["a"], "gpus": "90a"}], "mode": "auto"})
    assert valid({"mode": False})
    assert not valid({"mode": "on"})
    assert not valid({"inner": [{"gpus": "90a"}]})
    assert not valid({"inner": [{"file-names": ["a"], "gpu": "90a"}]})
