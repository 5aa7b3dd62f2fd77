"""Hooks for MkDocs that add what docs/ has no file for: the home page, the API reference and the scripts."""

import collections
import inspect
import re
import sys
from pathlib import Path

from mkdocs.structure.files import File

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT))

from docs.public_api import public_members, public_objects  # noqa: E402


def entry(name, thing):
    """The lines that have mkdocstrings describe one public name."""
    defined = inspect.isclass(thing) or inspect.isfunction(thing)
    source = f"{thing.__module__}.{thing.__qualname__}" if defined else name
    short = name.rpartition(".")[2]
    options = f"heading: {short}, toc_label: {short}"
    if inspect.isclass(thing):
        options += f", members: {public_members(thing)}"
    return f"::: {source}\n    options: {{{options}}}\n"


def reference_pages():
    """A page for each package. An object with two names is described under the first."""
    pages, homes = collections.defaultdict(str), {}
    for name, thing in public_objects().items():
        module, _, short = name.rpartition(".")
        package = ".".join(module.split(".")[:2])
        home = homes.setdefault(id(thing), name) if callable(thing) else name
        if home != name:
            target = f"{thing.__module__}.{thing.__qualname__}"
            pages[package] += f"## `{short}`\n\n`{name}` is another name for [`{home}`][{target}].\n\n"
        else:
            pages[package] += entry(name, thing) + "\n"
            if module != package:
                pages[package] += f"Import `{short}` from `{module}`.\n\n"
    return {f"reference/{package}.md": f"# {package}\n\n{text}" for package, text in pages.items()}


def script_pages():
    """The manual links to the files of training/, so the site shows them."""
    files = sorted(path for path in (ROOT / "training").iterdir() if path.is_file())
    links = "".join(f"- [`{path.name}`]({path.name}.md)\n" for path in files)
    pages = {"scripts/index.md": f"# The folder training/\n\nCopy and edit these files.\n\n{links}"}
    for path in files:
        code = f"````{path.suffix[1:]}\n{path.read_text('utf-8')}````\n"
        pages[f"scripts/{path.name}.md"] = f"# {path.name}\n\n{code}"
    return pages


def manual_parts(readme):
    """A section of the navigation for each row of the README's table, with the pages that it links to."""
    for part, pages in re.findall(r"^\| (.+?) \| (\[.+) \|$", readme.partition("## The manual")[2], re.M):
        yield {part: [{title: path} for title, path in re.findall(r"\[(.+?)\]\(docs/(.+?)\)", pages)]}


def on_files(files, config):
    readme = (ROOT / "README.md").read_text("utf-8")
    reference, scripts = reference_pages(), script_pages()
    for path, text in {"index.md": readme.replace("](docs/", "]("), **reference, **scripts}.items():
        files.append(File.generated(config, path, content=text))
    config.nav = [
        {"Manual": ["index.md", *manual_parts(readme)]},
        {"API reference": sorted(reference, key=lambda path: path.removesuffix(".md"))},
        {"Scripts and recipes": list(scripts)},
    ]


def on_page_markdown(markdown, **_):
    link = r"\]\((?:\.\./)?training(?:/([\w.-]+))?/?\)"
    return re.sub(link, lambda found: f"](scripts/{found[1] or 'index'}.md)", markdown)
