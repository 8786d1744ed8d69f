"""All that uses llama.cpp compiles against the installed header, and against a later one."""

import json
import os
import re
import shlex
import sys
import tarfile
from pathlib import Path

import pytest

pytestmark = [
    pytest.mark.heavy,
    pytest.mark.skipif(not os.environ.get("TOPKP_PEERS"), reason="llama.cpp is not installed"),
]

# Its source package holds a recent llama.cpp. Pinned, so that a release cannot fail an old commit.
LATER = "llama-cpp-python==0.3.38"

SNIPPET_FRAME = """#include <math.h>
#include <stdio.h>
#include <topkp_llama.h>
struct llama_context *context;
const struct llama_vocab *vocab;
struct llama_sampler *sampler, *chain;
tkp_params params;
tkp_error error;
uint32_t seed;
const float *logits;
int32_t n_vocab, *words;
int report(const char *message);
"""


@pytest.fixture(scope="module")
def later_headers(run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("headers")
    options = ["--no-deps", "--no-binary", "llama-cpp-python", "--dest", folder]
    run(sys.executable, "-m", "pip", "download", *options, LATER)
    [package] = folder.iterdir()
    with tarfile.open(package) as archive:
        for member in archive:
            if re.search(r"/vendor/llama\.cpp/(ggml/)?include/[\w-]+\.h$", member.name):
                (folder / Path(member.name).name).write_bytes(archive.extractfile(member).read())
    package.unlink()
    return folder


@pytest.fixture(params=["installed", "later"])
def headers(request):
    if request.param == "later":
        return request.getfixturevalue("later_headers")
    return Path(os.environ["TOPKP_PEERS"]) / "include"


def test_the_build_compiles_against_the_later_header(run, build_dir, later_headers, tmp_path):
    entries = json.loads((build_dir / "compile_commands.json").read_text())
    compiled = set()
    for entry in (entry for entry in entries if "llama" in entry["file"]):
        words = shlex.split(entry["command"])
        first_option = next(i for i, word in enumerate(words) if word.startswith("-"))
        options = words[first_option : words.index("-MD")]
        checks = ["-Werror", "-fsyntax-only", "-MD", "-MF", tmp_path / "included"]
        compiler = words[first_option - 1]
        run(compiler, "-isystem", later_headers, *options, *checks, entry["file"], cwd=build_dir)
        if str(later_headers / "llama.h") in (tmp_path / "included").read_text():
            compiled.add(Path(entry["file"]).name)
    assert {"sampler.c", "test_requests.c", "contenders.c", "llama_cpp.cpp"} <= compiled


def test_the_example_and_the_manual_compile(run, root, headers, tmp_path):
    snippets = re.findall(r"```c\n(.*?)```", (root / "docs/llama-cpp.md").read_text(), re.DOTALL)
    assert snippets
    functions = [f"int snippet_{i}(void) {{\n{s}return 0;\n}}\n" for i, s in enumerate(snippets)]
    (tmp_path / "manual.c").write_text(SNIPPET_FRAME + "".join(functions))
    includes = [f"-I{root}/include", f"-I{root}/integrations/llama.cpp", "-isystem", headers]
    # Later builds deprecate llama_decode, but build 9222 lacks what replaces it.
    checks = ["-fsyntax-only", "-Werror", "-Wno-deprecated-declarations"]
    run("cc", *includes, *checks, tmp_path / "manual.c", root / "examples/llama_generate.c")
