"""Reads the pages and the Markdown that lnt-analyze writes."""
import html.parser
import json
import subprocess


class Document(html.parser.HTMLParser):
    """HTML as `elements`: a (tag, attributes, pieces of text) for each element."""

    VOID = {"meta", "link", "br", "img", "input"}

    def __init__(self, text):
        super().__init__()
        self.elements, self.open = [], []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes), []))
        if tag not in self.VOID:
            self.open.append(self.elements[-1])

    def handle_endtag(self, tag):
        assert self.open.pop()[0] == tag

    def handle_data(self, data):
        for _, _, pieces in self.open:
            pieces.append(data)

    def tags(self):
        return {tag for tag, _, _ in self.elements}

    def texts(self, wanted):
        return ["".join(pieces) for tag, _, pieces in self.elements if tag == wanted]


def page_data(text):
    """The data that a page's script draws."""
    return json.loads(Document(text).texts("script")[0])


def render_markdown(text):
    """The Document that GitHub's own parser makes of Markdown."""
    command = ["cmark-gfm", "--unsafe", "-e", "table", "-e", "autolink", "-e", "strikethrough"]
    return Document(subprocess.run(command, input=text, check=True, capture_output=True,
                                   encoding="utf-8").stdout)
