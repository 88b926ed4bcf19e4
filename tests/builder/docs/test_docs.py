"""The pages' examples, run as written, and their tables and links."""

import json
import re
import shutil
import sys

import pytest

from cuwheel._config.pyproject import spelled
from cuwheel._config.settings import FIELDS
from cuwheel._config.target import OPTIONS
from cuwheel._toolchain.device.nvcc import find
from harness import PROJECTS, REPOSITORY, UNOPTIMISED, images, run
from plans import plan

PAGES = [
    *REPOSITORY.glob("*.md"),
    *REPOSITORY.glob("docs/**/*.md"),
    *REPOSITORY.glob("builder/*.md"),
    *REPOSITORY.glob("builder/src/**/*.md"),
    *REPOSITORY.glob("python/*.md"),
    *REPOSITORY.glob("benchmarks/**/*.md"),
    *REPOSITORY.glob("tests/**/*.md"),
]
BLOCK = re.compile(r"^```(\S*)\n(.*?)^```$", re.M | re.S)


def read(page):
    return (REPOSITORY / page).read_text(encoding="utf-8")


def blocks(page, language):
    return [code for kind, code in BLOCK.findall(read(page)) if kind == language]


def quoted(cell):
    return re.findall(r"`([^`]+)`", cell)


def table(page, heading):
    """The rows of the first table whose heading row starts so."""
    lines = read(page).partition(f"\n{heading}")[2].partition("\n\n")[0].splitlines()[2:]
    assert lines
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines]


@pytest.fixture
def follow(tmp_path, shared_cache):
    """Runs blocks in one shell as a reader would, with a checkout of its own."""
    shutil.copytree(REPOSITORY / "builder", tmp_path / "checkout/builder")
    (tmp_path / "home").mkdir()
    forms = {
        "sh": "{}",
        "toml": "cat >pyproject.toml <<'END'\n{}END",
        "python": "python - <<'END'\n{}END",
    }

    def shell(found, folder="home"):
        script = "\n".join(forms[language].format(code) for language, code in found)
        return run(
            *("bash", "-exc", script.replace("/path/to/this", str(tmp_path))),
            cwd=tmp_path / folder,
            CUWHEEL_ARCHS="90+PTX",
            CUWHEEL_CACHE_DIR=shared_cache,
            PIP_COMPILE="false",
            PYTHONPATH=None,
            UV_CACHE_DIR=tmp_path / "uv",
            UV_PYTHON_DOWNLOADS="never",
            **UNOPTIMISED,
            **toolkit(),
        ).stdout

    return shell


def toolkit():
    """A new environment cannot see NVIDIA's wheels in this one."""
    found = find.in_wheels()
    return {"CUDACXX": found[0]} if found else {}


@pytest.mark.full
@pytest.mark.xdist_group("new")
def test_the_tutorial(follow, tmp_path):
    said = follow(BLOCK.findall(read("docs/cuwheel/tutorial.md")))
    assert "7 passed" in said and "\n[12. 24. 36.]\n" in said
    assert re.search(r"^(cpu|cuda)\n\Z", said, re.M)
    project = tmp_path / "home/demo"
    commands = json.loads((project / "build/compile_commands.json").read_text())
    assert "cuda/saxpy.cu" in {command["file"] for command in commands}
    assert (project / "python/demo/_core/__init__.pyi").exists()


@pytest.mark.xdist_group("new")
def test_the_quick_start_in_the_readme(follow, tmp_path):
    (commands,) = blocks("README.md", "sh")
    printed = follow([("sh", commands)], "checkout").splitlines()[-1]
    assert printed.startswith("[12. 24. 36.] ") and f"`{printed}`" in read("README.md")
    (shown,) = blocks("README.md", "toml")
    written = (tmp_path / "checkout/demo/pyproject.toml").read_text()
    assert re.sub(r" *#.*", "", shown) in re.sub(r" *#.*", "", written)
    (binary,) = tmp_path.glob("checkout/.venv/**/demo/_core/cuda.*.so")
    assert images(binary) == ["sm_90.cubin", "sm_90.ptx"]


def test_the_search_in_the_readme_of_cukernels(tmp_path):
    (code,) = blocks("python/README.md", "python")
    assert re.match(r"(cpu|cuda) 7$", run(sys.executable, "-c", code, cwd=tmp_path).stdout)


@pytest.fixture(params=blocks("docs/cuwheel/migrating.md", "toml"), ids=["setup", "torch", "cmake"])
def migrated(request, tiny):
    sources = PROJECTS / "tiny/src"
    shutil.copy(sources / "module.cpp", tiny.root / "src/bindings.cpp")
    tiny.write("src/kernels.cu", '#include "factor.cu"\n#include "scale.cu"\n')
    head = '[project]\nname = "pkg"\nversion = "1"\n[tool.setuptools]\npackages = []\n'
    tiny.write("pyproject.toml", head + request.param)
    return tiny


def test_each_migrated_table_is_accepted(migrated):
    assert plan(migrated).cuda_archs("src/kernels.cu") == [900]


@pytest.mark.full
def test_each_migrated_table_builds(migrated):
    assert images(migrated.build().binary("cuda")) == ["sm_90.cubin"]


def test_the_table_of_settings_is_the_model():
    rows = {
        quoted(row[0])[0]: row for row in table("docs/cuwheel/reference.md", "| name | values |")
    }
    assert list(rows) == list(FIELDS)
    for name, (_, _, default, aliases) in rows.items():
        facts = FIELDS[name].metadata
        if facts["default"] is None:
            assert not re.fullmatch(r"`[^`]*`", default), name
        else:
            assert default == f"`{facts['default']}`", name
        others = [word for word in quoted(aliases) if not word.startswith("CUWHEEL_")]
        assert others == list(facts["aliases"]), name


def test_the_table_of_options_is_the_model():
    listed = [
        name for row in table("docs/cuwheel/reference.md", "| option |") for name in quoted(row[0])
    ]
    assert sorted(listed) == sorted(map(spelled, OPTIONS))


each_page = pytest.mark.parametrize("page", PAGES, ids=lambda p: str(p.relative_to(REPOSITORY)))


def links(page):
    """The relative ones, each as a file and an anchor."""
    found = re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", BLOCK.sub("", read(page)))
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in found]


def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", read(page)).lower(), re.M)
    return [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]


@each_page
def test_links_resolve(page):
    for target, anchor in links(page):
        assert target.exists(), target
        if anchor:
            assert anchor in anchors(target), target


def test_the_readme_lists_every_page():
    listed = {target for target, _ in links(REPOSITORY / "README.md")}
    assert {page.resolve() for page in REPOSITORY.glob("docs/**/*.md")} <= listed


@each_page
def test_no_bare_name_is_installed(page):
    text = read(page)
    # Neither name is ours on PyPI.
    name = r"""["']?(cuwheel|cukernels)(?![\w./-]| ?@)"""
    assert not re.search(rf"(pipx? install|uv add|uvx|tool install)( [^\s`#&]+)*? {name}", text)
    assert not re.search(rf"requires = \[[^\]]*?(?<=[\[ ]){name}", text)
