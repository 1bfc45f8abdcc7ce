from base64 import b64encode
from hashlib import sha256
from html.parser import HTMLParser

from core.qualification.page import render
from core.qualification.report import compare, report_on
from core.settings import JevSettings
from tests.support.run_records import choice, record

MARKUP = "</dd></b><script>alert(1)</script><img src=x onerror='alert(2)'>\"&amp;"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.elements, self.texts = [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.texts.append((self.lasttag, data))


def page_with(words, by="public_address"):
    def report(given):
        rows = {words: ({"selection": words}, {"selection": choice(given)})}
        run = record("browser_element_resolution", rows, text=words, by=by)
        return report_on(run, JevSettings()).unwrap()

    return render(compare(report(f"{words}!"), report(words)).unwrap())


def test_markup_in_ids_labels_and_text_stays_text():
    hostile, plain = Page(page_with(MARKUP)), Page(page_with("plain"))
    assert hostile.elements == plain.elements
    assert ("dd", MARKUP) in hostile.texts
    assert ("bdi", MARKUP) in hostile.texts


def test_control_and_direction_characters_are_shown_as_escapes():
    html = page_with("a\u202eb\x00")
    assert "a\\u202eb\\x00" in html
    assert not {"\u202e", "\x00"} & set(html)


def test_the_page_has_plots_and_can_load_or_run_nothing():
    page = Page(page_with("plain"))
    tags = {tag for tag, _ in page.elements}
    assert "svg" in tags
    assert not tags & {"script", "link", "img", "iframe", "a", "form"}
    assert not any({"href", "src", "style"} & set(attributes) for _, attributes in page.elements)
    (policy,) = (each["content"] for _, each in page.elements if "http-equiv" in each)
    style = next(text for tag, text in page.texts if tag == "style")
    assert "default-src 'none'" in policy
    assert f"'sha256-{b64encode(sha256(style.encode()).digest()).decode()}'" in policy


def test_the_page_opens_with_the_conclusion_and_titles_each_plot_and_axis():
    page = Page(page_with("plain"))
    paragraphs = [text for tag, text in page.texts if tag == "p"]
    assert paragraphs[0] == "Jev agreed with the labels on 0 of 1 case (0%)."
    kinds = [each.get("class", tag) for tag, each in page.elements]
    assert kinds.index("conclusion") < kinds.index("table")
    assert [kinds.count(kind) for kind in ("chart", "figcaption", "axis")] == [2, 2, 4]


def test_every_heading_of_a_stand_in_run_says_so():
    def marks(by):
        texts = Page(page_with("plain", by)).texts
        return {"stand-in" in text for tag, text in texts if tag in ("h1", "h2") and text.strip()}

    assert marks("private_address") == {True}
    assert marks("public_address") == {False}
