"""Reads a report's page, and says which Python draws it."""

import base64
import os
import sys
from html.parser import HTMLParser
from xml.etree import ElementTree

WITH_PAGE = {**os.environ, "TOPKP_PYTHON": sys.executable, "COLUMNS": "80"}
NO_PAGE = {**WITH_PAGE, "TOPKP_PYTHON": "/no/such/python"}


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.links += [value for name, value in attrs if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data

    @property
    def plots(self):
        """The text in each."""
        images = [base64.b64decode(x.split(",")[1]) for x in self.links if x.startswith("data:")]
        return ["".join(ElementTree.fromstring(svg).itertext()) for svg in images]


def in_one_line(text):
    return " ".join(text.split())
