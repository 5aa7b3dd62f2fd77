"""Prepares the docstrings for the API reference."""

import pkgutil
import re

import griffe

from holdem_env.support.settings import declared

DOCTEST = re.compile(r"^>>> .*(?:\n.+)*", re.MULTILINE)


class Docstrings(griffe.Extension):
    def on_instance(self, *, obj, **_):
        """Markdown would take a doctest for a quotation."""
        if obj.docstring:
            obj.docstring.value = DOCTEST.sub(r"```pycon\n\g<0>\n```", obj.docstring.value)

    def on_attribute_instance(self, *, attr, **_):
        """A setting is described by its declaration, and another field by the comment beside it."""
        if attr.parent.is_class and str(attr.value).startswith("setting("):
            setting = declared(pkgutil.resolve_name(attr.parent.path))[attr.name]
            attr.docstring = griffe.Docstring(f"{setting.meaning} It takes {setting.allowed}.", parent=attr)
            attr.value = attr.value.arguments[0]
        elif not attr.docstring and (comment := re.search(r"  # (?!type:|noqa)(.+)$", attr.source)):
            attr.docstring = griffe.Docstring(comment[1], parent=attr)
