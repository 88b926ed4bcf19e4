"""Ask Python's standard library a question: embed its docstrings, and search them by meaning.

    pip install sentence-transformers
    python examples/text_search.py "make a folder that is deleted afterwards"

The first run downloads all-MiniLM-L6-v2 (90 MB) from Hugging Face.
"""

import argparse
import importlib
import inspect

from sentence_transformers import SentenceTransformer

import cukernels as ck

MODULES = """
base64 csv difflib functools gzip heapq itertools json math random re shutil statistics tempfile
textwrap time
"""


def docstrings() -> dict[str, str]:
    """The first paragraph about each public function and class."""
    found = {}
    for module in MODULES.split():
        for name, value in vars(importlib.import_module(module)).items():
            if callable(value) and not name.startswith("_") and (text := inspect.getdoc(value)):
                found[f"{module}.{name}"] = " ".join(text.split("\n\n")[0].split())
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description="Search the standard library by meaning.")
    parser.add_argument("questions", nargs="*", default=["how much space is left on my drive?"])
    parser.add_argument("--model", default="sentence-transformers/all-MiniLM-L6-v2")
    args = parser.parse_args()

    model, texts = SentenceTransformer(args.model), docstrings()
    # The embeddings are PyTorch tensors, and the index is made on the device where they are.
    index = ck.FlatIndex(
        model.encode(list(texts.values()), convert_to_tensor=True), dtype="float16"
    )
    scores, ids = index.search(model.encode(args.questions), 3)

    print(index)
    names = list(texts)
    for question, best, found in zip(args.questions, scores, ids, strict=True):
        print(question)
        for score, name in zip(best, (names[i] for i in found), strict=True):
            print(f"  {score:.2f}  {name}: {texts[name][:70]}")


if __name__ == "__main__":
    main()
